"""Scores detections against labels. docs/models.md defines each figure."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster
from numpy.typing import NDArray

from models import boxes
from models.detections import Detections

_FINDS_IOU = 0.3
_FINDS_INSIDE = 0.5
_MAX_DETECTIONS = 10_000


def finds(found: Detections, truth: Detections) -> NDArray[np.bool_]:
    """Which detection (row) finds which labelled defect (column), whatever their classes."""
    overlaps = boxes.iou(found.xyxy, truth.xyxy) >= _FINDS_IOU
    return overlaps | (boxes.inside(found.xyxy, truth.xyxy) >= _FINDS_INSIDE)


@dataclass(frozen=True)
class Tally:
    frames: int
    labelled: int
    found: int
    detections: int
    false_marks: int

    @property
    def found_rate(self) -> float | None:
        return self.found / self.labelled if self.labelled else None

    @property
    def false_marks_per_frame(self) -> float:
        return self.false_marks / self.frames

    @property
    def detections_per_found(self) -> float | None:
        return (self.detections - self.false_marks) / self.found if self.found else None


def tally(
    found: Sequence[Detections], truth: Sequence[Detections], class_id: int | None = None
) -> Tally:
    """With `class_id`: only the labels of that class, and the marks made in its name."""
    counts = np.zeros(4, int)
    for marks, labels in zip(found, truth, strict=True):
        pairs = finds(marks, labels)
        was_found, is_false = pairs.sum(axis=0) > 0, pairs.sum(axis=1) == 0
        if class_id is not None:
            was_found = was_found[labels.class_id == class_id]
            is_false = is_false[marks.class_id == class_id]
        counts += (len(was_found), was_found.sum(), len(is_false), is_false.sum())
    return Tally(len(truth), *counts.tolist())


def average_precision(
    found: Sequence[Detections], truth: Sequence[Detections]
) -> dict[int, tuple[float, float]]:
    """COCO AP at IoU 0.5 and at 0.5:0.95, for each class id that has labels."""
    class_ids = np.unique(Detections.concatenate(truth).class_id).tolist()
    scoring = COCOeval_faster(_coco(truth, class_ids), _coco(found, class_ids), "bbox")
    scoring.params.maxDets = [_MAX_DETECTIONS]
    scoring.evaluate()
    scoring.accumulate()
    by_iou_and_class = scoring.eval["precision"][..., 0, 0].mean(axis=1)
    return {
        class_id: (float(by_iou[0]), float(by_iou.mean()))
        for class_id, by_iou in zip(class_ids, by_iou_and_class.T, strict=True)
    }


def _coco(frames: Sequence[Detections], class_ids: list[int]) -> COCO:
    rows = [
        {
            "image_id": image_id,
            "category_id": class_id,
            "bbox": [x0, y0, x1 - x0, y1 - y0],
            "area": (x1 - x0) * (y1 - y0),
            "score": score,
            "iscrowd": 0,
        }
        for image_id, frame in enumerate(frames)
        for (x0, y0, x1, y1), score, class_id in zip(
            frame.xyxy.tolist(), frame.score.tolist(), frame.class_id.tolist(), strict=True
        )
    ]
    return COCO(
        {
            "images": [{"id": image_id} for image_id in range(len(frames))],
            "categories": [{"id": class_id} for class_id in class_ids],
            "annotations": [{"id": number, **row} for number, row in enumerate(rows, 1)],
        }
    )
