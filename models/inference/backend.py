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
        """For each view of `plan`, a box in the view's pixels for each cell and class that scores
        `floor` or more. A floor of 0 gives every cell once, with its best class.
        """


def require_finite(finite: bool) -> None:
    if not finite:
        raise DetectionError("the network's output is not finite")


def read_cells(output: Output, floor: float) -> Detections:
    """From (4 + classes, cells): centre, size, then a score for each class.

    A cell's best class must not hide its second best, which may have a stricter limit.
    """
    require_finite(bool(np.isfinite(output).all()))
    scores = output[4:]
    if floor > 0:
        class_id, cells = np.divmod(np.flatnonzero(scores >= floor), scores.shape[1])
    else:
        class_id, cells = scores.argmax(axis=0), np.arange(scores.shape[1])
    centre, half = output[:2, cells].T, output[2:4, cells].T / 2
    xyxy = np.hstack([centre - half, centre + half])
    return Detections.of(xyxy, scores[class_id, cells], class_id)


def read_ranking(output: Output, floor: float) -> Detections:
    """From (rows, 6): xyxy, score and class id of the best boxes, as end-to-end exports give."""
    require_finite(bool(np.isfinite(output).all()))
    rows = output[output[:, 4] >= floor]
    if floor > 0 and len(rows) == len(output):
        raise DetectionError(f"the network's output is cut off at {len(rows)} boxes in one tile")
    return Detections.of(rows[:, :4], rows[:, 4], rows[:, 5])
