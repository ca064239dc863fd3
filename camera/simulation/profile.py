"""One simulated profile: a bar, its known defects and the overlapping frames that cover it."""

from dataclasses import dataclass

import numpy as np

from camera.defects import KINDS, Mark, render_mark
from camera.images import Image
from camera.simulation.scene import Scene

OVERLAP = 0.15
_EDGE_PX = 14
_APART_PX = 40
_PLACING_TRIES = 20
_KIND_SHARES = {"dirt_spot": 3, "scratch": 2}


@dataclass(frozen=True)
class KnownDefect:
    """A mark and its top left corner, in the first frame's pixel coordinates."""

    mark: Mark
    x: int
    y: int

    @property
    def xyxy(self) -> tuple[int, int, int, int]:
        height, width = self.mark.shade.shape
        return self.x, self.y, self.x + width, self.y + height


class SimulatedProfile:
    """The same `seed` always gives the same pixels.

    It has `defect_count` defects, or fewer (never none) when they do not all fit.
    """

    def __init__(
        self,
        seed: tuple[int, ...],
        frame_wh: tuple[int, int],
        frame_count: int,
        defect_count: int,
        faint_share: float = 0.0,
        scene: Scene | None = None,
    ) -> None:
        self._seed = seed
        self._width = width = frame_wh[0]
        rng = np.random.default_rng(seed)
        self.scene = scene or Scene(rng, frame_wh)
        self.offsets_px = [round(i * width * (1 - OVERLAP)) for i in range(frame_count)]
        lead, tail = (rng.uniform(0.02, 0.16, 2) * width).astype(int)
        self.ends_px = int(lead), int(self.offsets_px[-1] + width - tail)
        self.defects: list[KnownDefect] = []
        shares = np.array([_KIND_SHARES.get(kind, 1) for kind in KINDS])
        for kind in rng.choice(KINDS, defect_count, p=shares / shares.sum()):
            self._place(rng, str(kind), faint_share)

    def frame(self, index: int) -> Image:
        offset = self.offsets_px[index]
        noise = np.random.default_rng((*self._seed, index + 1))
        image = self.scene.expose(noise, offset, [self.ends_px])
        for defect in self.defects:
            defect.mark.draw(image, defect.x - offset, defect.y)
        return image

    def _place(self, rng: np.random.Generator, kind: str, faint_share: float) -> None:
        low = np.array([self.ends_px[0], self.scene.rows.start]) + _EDGE_PX
        high = np.array([self.ends_px[1], self.scene.rows.stop]) - _EDGE_PX
        room_w, room_h = (high - low).tolist()
        mark = render_mark(
            kind, rng, (min(room_w, self._width), room_h), self.scene.grain, faint_share=faint_share
        )
        for _ in range(_PLACING_TRIES):
            x, y = rng.integers(low, high - mark.shade.shape[::-1], endpoint=True).tolist()
            defect = KnownDefect(mark, x, y)
            if all(_apart(defect, other) for other in self.defects):
                self.defects.append(defect)
                return


def _apart(first: KnownDefect, second: KnownDefect) -> bool:
    a, b = first.xyxy, second.xyxy
    return max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3]) >= _APART_PX
