"""Learns a recipe's limits from one good profile."""

from base64 import b64encode
from collections.abc import Iterable

import numpy as np

from app.errors import ConfigError
from app.inspection.coverage import Coverage
from app.inspection.recipes import sketch
from app.inspection.recipes.limits import Envelope, Taught
from app.inspection.recipes.recipe import Recipe
from app.inspection.screening import screen
from camera.faults import Fault
from camera.frame import Begin, End, Event, Frame, Layout
from camera.images import Image

_FRAMES_KEPT = 32


class _Lesson:
    """One face's frames. A few are kept, to try the limits on."""

    def __init__(self, face: str, layout: Layout) -> None:
        self._face, self._mm_per_px = face, layout.mm_per_px[face]
        self.coverage = Coverage(layout.jitter_mm)
        self._sum = np.zeros((sketch.ROWS, sketch.BLOCKS, 3), np.float32)
        self._count = np.zeros(sketch.BLOCKS)
        self._sharpness: list[float] = []
        self._kept: list[tuple[Frame, Image]] = []

    def add(self, frame: Frame, image: Image) -> None:
        start_mm = frame.offset_px * self._mm_per_px
        self.coverage.add(start_mm, start_mm + image.shape[1] * self._mm_per_px)
        if self._kept and image.shape != self._kept[0][1].shape:
            raise _refusal("its frames differ in size")
        self._kept[_FRAMES_KEPT - 1 :] = [(frame, image)]
        if parts := sketch.blocks(image.shape[1], frame.metal):
            self._sum[:, list(parts)] += sketch.sketched(image, parts)
            self._count[list(parts)] += 1
            self._sharpness.append(sketch.sharpness(image, parts))

    def taught(self, recipe: Recipe) -> Taught:
        seen = np.flatnonzero(self._count)
        if not len(seen):
            raise _refusal(f"{self._face} saw too little of it")
        nearest = seen[np.abs(np.arange(sketch.BLOCKS)[:, None] - seen).argmin(axis=1)]
        metal = self._sum[:, nearest] / self._count[nearest, None]
        height, width = self._kept[0][1].shape[:2]
        taught = Taught(
            frame_wh=(width, height),
            mm_per_px=self._mm_per_px,
            metal=b64encode(sketch.packed(metal)),
            sharpness=round(float(np.median(self._sharpness)), 5),
        )
        self._try(Envelope(taught, recipe.spec.limits, recipe.rows(self._face, self._mm_per_px)))
        return taught

    def _try(self, envelope: Envelope) -> None:
        """The limits must admit the profile itself, and not the belt seen beyond its ends."""
        belt_is_unlike: list[bool] = []
        for frame, image in self._kept:
            width = image.shape[1]
            parts = sketch.blocks(width, frame.metal)
            if parts and (fault := envelope.check(image, parts)):
                raise _refusal(f"it falls outside its own limits on {self._face}: {fault.text}")
            start, stop, _ = frame.columns.indices(width)
            clear = width // sketch.BLOCKS
            for beyond in (slice(0, max(start - clear, 0)), slice(stop + clear, width)):
                if parts := sketch.blocks(width, beyond):
                    belt_is_unlike += envelope.unlike(image, parts).tolist()
        if 2 * sum(belt_is_unlike) < len(belt_is_unlike):
            raise _refusal(
                f"on {self._face}, what lies beyond its ends looks just like it, so an empty belt "
                "would pass. Run one bar alone, check offset_mm, or lower limits.brightness"
            )


def learn(events: Iterable[Event], layout: Layout, recipe: Recipe) -> dict[str, Taught]:
    """From the first profile of `events`. Raises `ConfigError` if it cannot serve."""
    lessons = {face: _Lesson(face, layout) for face in layout.mm_per_px}
    first = None
    for event in events:
        if isinstance(event, Begin) and first is None:
            first = event.profile
            _require_none(event.fault)
        elif isinstance(event, Frame) and event.profile == first:
            _require_none(event.fault)
            if event.image is not None:
                rows = recipe.rows(event.face, layout.mm_per_px[event.face])
                _require_none(screen(event.image[rows, event.columns]))
                lessons[event.face].add(event, event.image)
        elif isinstance(event, End) and event.profile == first:
            _require_none(
                *event.faults, *(lesson.coverage.gap(event) for lesson in lessons.values())
            )
            return {face: lesson.taught(recipe) for face, lesson in lessons.items()}
    raise _refusal("none came")


def _require_none(*faults: Fault | None) -> None:
    if fault := next(filter(None, faults), None):
        raise _refusal(fault.text)


def _refusal(cause: str) -> ConfigError:
    return ConfigError(f"cannot teach from this profile: {cause}")
