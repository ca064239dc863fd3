"""What a back end does, and the layouts in which networks answer."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from models.detections import Detections
from models.errors import DetectionError
from models.inference.tiling import TilePlan

Output = NDArray[np.float32]
Reader = Callable[[Output, float], Detections]


class Backend(Protocol):
    @property
    def description(self) -> str:
        """The device and precision, for people to read."""

    def run(self, image: NDArray[np.uint8], plan: TilePlan, floor: float) -> list[Detections]:
        """For each view of `plan`, every cell that scores `floor` or more, in the view's pixels."""


def require_finite(finite: bool) -> None:
    if not finite:
        raise DetectionError("the network's output is not finite")


def from_centres(xywh: Output, score: Output, class_id: NDArray[np.number]) -> Detections:
    centre, half = xywh[:, :2], xywh[:, 2:] / 2
    return Detections.of(np.hstack([centre - half, centre + half]), score, class_id)


def read_cells(output: Output, floor: float) -> Detections:
    """From (4 + classes, cells): centre, size, then a score for each class."""
    require_finite(bool(np.isfinite(output).all()))
    score = output[4:].max(axis=0)
    cells = np.flatnonzero(score >= floor)
    return from_centres(output[:4, cells].T, score[cells], output[4:, cells].argmax(axis=0))


def read_ranking(output: Output, floor: float) -> Detections:
    """From (rows, 6): xyxy, score and class id of the best boxes, as end-to-end exports give."""
    require_finite(bool(np.isfinite(output).all()))
    rows = output[output[:, 4] >= floor]
    if floor > 0 and len(rows) == len(output):
        raise DetectionError(f"the network's output is cut off at {len(rows)} boxes in one tile")
    return Detections.of(rows[:, :4], rows[:, 4], rows[:, 5])
