"""Scores a detector on whole frames, through the call that the station makes."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from camera.images import Image
from models import boxes
from models.detections import Detections
from models.errors import DatasetError
from models.inference.detector import Detector
from models.training.labels import LabelledFrame
from models.training.metrics import SIZES, Ranking, pairs, tally

CURVE_FLOOR = 0.02


@dataclass(frozen=True)
class Trial:
    """What a detector made of labelled frames."""

    detector: Detector
    classes: list[str]
    """The model's, then those that only the labels have."""
    thresholds: NDArray[np.float32]
    ranked: list[Detections]
    """Every detection down to a score of 0.02."""
    truth: list[Detections]

    @staticmethod
    def run(
        detector: Detector,
        frames: Iterable[LabelledFrame],
        names: Sequence[str],
        min_score: float | None = None,
    ) -> "Trial":
        """Labels index `names`, which are matched to the model's classes by name."""
        if not set(names) & set(detector.names):
            raise DatasetError(
                f"the data's classes ({', '.join(names)}) are none of "
                f"the model's ({', '.join(detector.names)})"
            )
        classes = list(dict.fromkeys([*detector.names, *names]))
        class_of_label = np.array([classes.index(name) for name in names])
        ranked, truth = [], []
        for frame in frames:
            ranked.append(detector.detect(frame.image, min_score, CURVE_FLOOR))
            labels = frame.labels.as_detections()
            truth.append(replace(labels, class_id=class_of_label[labels.class_id]))
        return Trial(detector, classes, detector.thresholds(min_score), ranked, truth)

    @cached_property
    def found(self) -> list[Detections]:
        """The detections that reach their threshold."""
        return [seen[seen.score >= self.thresholds[seen.class_id]] for seen in self.ranked]

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.ranked, self.truth)

    def figures(self) -> dict[str, Any]:
        """AP counts all of `ranked`, and the rest `found`. Shares are from 0 to 1."""
        overall, (map50, map50_95) = tally(self.found, self.truth), self.ranking.ap()
        frames = list(zip(self.found, self.truth, strict=True))
        outcomes = [(len(labels) > 0, len(seen) > 0) for seen, labels in frames]
        right = Detections.concatenate(
            seen[np.array([mark for mark, _ in pairs(seen, labels, same_class=True)], int)]
            for seen, labels in frames
        )
        return {
            "frames": overall.frames,
            "labelled": overall.labelled,
            "precision": _share(len(right), overall.detections),
            "recall": _share(len(right), overall.labelled),
            "map50": map50,
            "map50_95": map50_95,
            "found_rate": overall.found_rate,
            "false_marks_per_frame": overall.false_marks_per_frame,
            "detections_per_found": overall.detections_per_found,
            "defective_frames": sum(defective for defective, _ in outcomes),
            "defective_frames_passed": outcomes.count((True, False)),
            "clean_frames_rejected": outcomes.count((False, True)),
            "classes": {
                name: self._of_class(class_id, int((right.class_id == class_id).sum()))
                for class_id, name in enumerate(self.classes)
            },
            "sizes": {size: self._of_size(size) for size in SIZES},
        }

    def _of_class(self, class_id: int, right: int) -> dict[str, Any]:
        counted = tally(self.found, self.truth, class_id)
        return {
            "labelled": counted.labelled,
            "precision": _share(right, counted.detections),
            "recall": _share(right, counted.labelled),
            **dict(zip(("ap50", "ap50_95"), self.ranking.ap(class_id), strict=True)),
            "found_rate": counted.found_rate,
            "false_marks": counted.false_marks,
        }

    def _of_size(self, size: str) -> dict[str, Any]:
        low, high = SIZES[size]
        areas = (boxes.area(labels.xyxy) for labels in self.truth)
        sized = [
            labels[(a >= low) & (a < high)] for labels, a in zip(self.truth, areas, strict=True)
        ]
        counted = tally(self.found, sized)
        return {
            "labelled": counted.labelled,
            **dict(zip(("ap50", "ap50_95"), self.ranking.ap(size=size), strict=True)),
            "found_rate": counted.found_rate,
        }


def evaluate_frames(
    detector: Detector,
    frames: Iterable[LabelledFrame],
    names: Sequence[str],
    min_score: float | None = None,
) -> dict[str, Any]:
    return Trial.run(detector, frames, names, min_score).figures()


def frames_per_second(
    detector: Detector, images: Sequence[Image], min_score: float | None
) -> float:
    """From pixels in memory to defects, by the median frame, with nothing else running."""
    seconds = []
    for image in images:
        started = time.perf_counter()
        detector.detect(image, min_score)
        seconds.append(time.perf_counter() - started)
    return round(1 / float(np.median(seconds)), 1)


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
