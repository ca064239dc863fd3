"""Scores a detector on whole frames, through the call that the station makes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from models.detections import Detections
from models.errors import DatasetError
from models.inference.detector import Detector
from models.training.labels import LabelledFrame
from models.training.metrics import average_precision, tally

_CURVE_FLOOR = 0.02


def evaluate_frames(
    detector: Detector,
    frames: Iterable[LabelledFrame],
    names: Sequence[str],
    min_score: float | None = None,
) -> dict[str, Any]:
    """Labels index `names`, which are matched to the model's classes by name.

    Average precision counts every detection down to a score of 0.02; the other figures count
    those that reach their threshold. Shares are given from 0 to 1.
    """
    if not set(names) & set(detector.names):
        raise DatasetError(
            f"the data's classes ({', '.join(names)}) are none of "
            f"the model's ({', '.join(detector.names)})"
        )
    classes = list(dict.fromkeys([*detector.names, *names]))
    class_of_label = np.array([classes.index(name) for name in names])
    thresholds = detector.thresholds(min_score)
    ranked: list[Detections] = []
    truth: list[Detections] = []
    for frame in frames:
        ranked.append(detector.detect(frame.image, min_score, _CURVE_FLOOR))
        labels = frame.labels.as_detections()
        truth.append(replace(labels, class_id=class_of_label[labels.class_id]))
    found = [seen[seen.score >= thresholds[seen.class_id]] for seen in ranked]
    precision, overall = average_precision(ranked, truth), tally(found, truth)
    means = np.mean(list(precision.values()), axis=0).tolist() if precision else [None, None]
    outcomes = [(len(labels) > 0, len(seen) > 0) for labels, seen in zip(truth, found, strict=True)]

    def class_figures(class_id: int) -> dict[str, Any]:
        counted = tally(found, truth, class_id)
        ap50, ap50_95 = precision.get(class_id, (None, None))
        return {
            "labelled": counted.labelled,
            "ap50": ap50,
            "ap50_95": ap50_95,
            "found_rate": counted.found_rate,
            "false_marks": counted.false_marks,
        }

    return {
        "frames": overall.frames,
        "labelled": overall.labelled,
        "map50": means[0],
        "map50_95": means[1],
        "found_rate": overall.found_rate,
        "false_marks_per_frame": overall.false_marks_per_frame,
        "detections_per_found": overall.detections_per_found,
        "defective_frames": sum(defective for defective, _ in outcomes),
        "defective_frames_passed": outcomes.count((True, False)),
        "clean_frames_rejected": outcomes.count((False, True)),
        "classes": {name: class_figures(class_id) for class_id, name in enumerate(classes)},
    }
