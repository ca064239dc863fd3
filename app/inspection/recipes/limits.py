"""What a good profile looked like, and whether a frame is still close enough to prove a pass."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from app.inspection.recipes import sketch
from app.toml_file import Float, Section
from camera.faults import Fault, Reason
from camera.images import Image

_NOISE_LEVELS = 4
_TOLERATED_ROWS = 2
_NEIGHBOURS = 3
_TIP_PX = 4


class Limits(Section):
    brightness: Float = Field(default=0.25, gt=0, lt=1)
    sharpness: Float = Field(default=0.6, gt=0, lt=1)
    wander_mm: Float = Field(default=3.0, ge=0)


class Taught(Section):
    frame_wh: tuple[int, int]
    mm_per_px: float = Field(gt=0)
    metal: sketch.Packed
    sharpness: float = Field(ge=0)
    belt: sketch.Packed | None = None

    @property
    def row_mm(self) -> float:
        return self.frame_wh[1] * self.mm_per_px / sketch.ROWS

    @property
    def blind_mm(self) -> float:
        """How much further than its limit a profile can wander before that is sure to show."""
        return (_TOLERATED_ROWS + 2) * self.row_mm


class Envelope:
    """The colours that each part of the inspected rows may have, wherever the profile wanders."""

    def __init__(self, taught: Taught, limits: Limits, rows: slice) -> None:
        self._taught, self._limits = taught, limits
        reach = min(math.ceil(limits.wander_mm / taught.row_mm), sketch.ROWS)
        around, metal = np.ones((2 * reach + 1, 1), np.uint8), sketch.unpacked(taught.metal)
        self._low = cv2.erode(metal, around) * (1 - limits.brightness) - _NOISE_LEVELS
        self._high = cv2.dilate(metal, around) * (1 + limits.brightness) + _NOISE_LEVELS
        height = taught.frame_wh[1]
        top, bottom, _ = rows.indices(height)
        self._rows = slice(top * sketch.ROWS // height, math.ceil(bottom * sketch.ROWS / height))

    def unlike(self, image: Image, parts: dict[int, slice]) -> NDArray[np.bool_]:
        """For each part, whether it falls outside."""
        seen, blocks = sketch.sketched(image, parts), list(parts)
        outside = (seen < self._low[:, blocks]) | (seen > self._high[:, blocks])
        return np.asarray(outside[self._rows].any(axis=2).sum(axis=0) > _TOLERATED_ROWS)

    def check(self, image: Image, parts: dict[int, slice]) -> Fault | None:
        """`parts` are the frame's metal, from `sketch.blocks`."""
        width, height = self._taught.frame_wh
        if image.shape[:2] != (height, width):
            return Fault(Reason.UNTAUGHT, f"the recipe was taught on {width} × {height} frames")
        # A patch in one or two blocks is a defect, and the recipe's rules judge those.
        if self.unlike(image, parts).sum() >= min(_NEIGHBOURS, len(parts)):
            return Fault(
                Reason.UNLIKE_TAUGHT,
                "the frame is unlike the taught profile; "
                "the belt is empty, the bar is out of place, or the light has changed",
            )
        if any(self.unlike(image, tip)[0] for tip in _tips(parts, width)):
            return Fault(
                Reason.POSITION,
                "there is no metal where the profile should start or end; "
                "check the camera's offset_mm, latency_ms and travel",
            )
        sharpness, taught = sketch.sharpness(image, parts), self._taught.sharpness
        if sharpness < self._limits.sharpness * taught:
            return Fault(
                Reason.BLURRED,
                f"the frame is blurred, with {sharpness / taught:.0%} of the taught sharpness; "
                "clean and focus the lens",
            )
        return None


def _tips(parts: dict[int, slice], width_px: int) -> Iterator[dict[int, slice]]:
    """The metal's ends, where they lie in this frame.

    If positions are off, belt shows at one end, and as much metal would go unseen at the other.
    """
    first, last = min(parts), max(parts)
    if (start := parts[first].start) > _TIP_PX:
        yield {first: slice(start, start + _TIP_PX)}
    if (stop := parts[last].stop) < width_px - _TIP_PX:
        yield {last: slice(stop - _TIP_PX, stop)}
