"""Scores detections against labels. docs/training.md defines each figure."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster
from numpy.typing import NDArray

from models import boxes
from models.detections import Detections

_FINDS_IOU = 0.3
_FINDS_INSIDE = 0.5
_MATCH_IOU = 0.5
_MAX_DETECTIONS = 10_000
SIZES = {"small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, np.inf)}
"""COCO's, by a box's area in pixels."""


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


def pairs(found: Detections, truth: Detections, same_class: bool) -> list[tuple[int, int]]:
    """Each detection, the best first, takes the free label that it overlaps most, from IoU 0.5."""
    iou = boxes.iou(found.xyxy, truth.xyxy)
    if same_class:
        iou = iou * (found.class_id[:, None] == truth.class_id)
    taken = []
    for row in np.argsort(-found.score, kind="stable").tolist() if len(truth) else ():
        if iou[row].max() >= _MATCH_IOU:
            taken.append((row, int(iou[row].argmax())))
            iou[:, taken[-1][1]] = 0
    return taken


def confusion(
    found: Sequence[Detections], truth: Sequence[Detections], class_count: int
) -> NDArray[np.int64]:
    """Labelled class by detected class. The last row and column stand for nothing."""
    counts = np.zeros((class_count + 1,) * 2, np.int64)
    for marks, labels in zip(found, truth, strict=True):
        taken_for = np.full(len(labels), class_count)
        unmatched = np.ones(len(marks), bool)
        for mark, label in pairs(marks, labels, same_class=False):
            taken_for[label], unmatched[mark] = marks.class_id[mark], False
        np.add.at(counts, (labels.class_id, taken_for), 1)
        np.add.at(counts[class_count], marks.class_id[unmatched], 1)
    return counts


class Ranking:
    """COCO's precision over IoU thresholds and recall levels, for the classes that have labels."""

    def __init__(self, found: Sequence[Detections], truth: Sequence[Detections]) -> None:
        self.class_ids: list[int] = np.unique(Detections.concatenate(truth).class_id).tolist()
        scoring = COCOeval_faster(
            _coco(truth, self.class_ids), _coco(found, self.class_ids), "bbox"
        )
        scoring.params.maxDets = [_MAX_DETECTIONS]
        scoring.evaluate()
        scoring.accumulate()
        self._precision = scoring.eval["precision"][..., 0]  # IoU, recall, class, size

    def curve(self, class_id: int) -> NDArray[np.floating]:
        """The precision at IoU 0.5, for 101 recalls from 0 to 1."""
        return np.asarray(self._precision[0, :, self.class_ids.index(class_id), 0])

    def ap(
        self, class_id: int | None = None, size: str | None = None
    ) -> tuple[float | None, float | None]:
        """At IoU 0.5 and at 0.5:0.95: of one class, or the mean of all. None without labels."""
        by_class = self._precision[..., [None, *SIZES].index(size)].mean(axis=1)
        wanted = np.array([class_id in (None, known) for known in self.class_ids], bool)
        chosen = (by_class[0] >= 0) & wanted
        if not chosen.any():
            return None, None
        return float(by_class[0, chosen].mean()), float(by_class[:, chosen].mean())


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
