"""The labels and detections that are worth a look, and their pictures."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from camera.images import Image
from models import boxes
from models.detections import Detections
from models.training.evaluation import Trial
from models.training.metrics import finds

PICTURE_PX = 320
_CONTEXT, _LEAST_PX = 1.5, 160
_LABEL_BGR, _MARK_BGR = (255, 170, 0), (48, 48, 230)


@dataclass(frozen=True)
class Case:
    frame: int
    xyxy: tuple[float, ...]
    class_id: int
    score: float
    """Of a label: that of the best detection that finds it."""


def misses(trial: Trial) -> list[Case]:
    """Those that the model is furthest from seeing come first, and of equals the largest."""
    missed = (case for case, found in _labels(trial) if not found)
    return sorted(missed, key=lambda case: (case.score, -boxes.area(np.array(case.xyxy))))


def hits(trial: Trial) -> list[Case]:
    """The surest of each class."""
    found = sorted((case for case, found in _labels(trial) if found), key=lambda case: case.score)
    return list({case.class_id: case for case in found}.values())


def false_marks(trial: Trial) -> list[Case]:
    frames = enumerate(zip(trial.found, trial.truth, strict=True))
    false = (
        (frame, seen[finds(seen, labels).sum(axis=1) == 0]) for frame, (seen, labels) in frames
    )
    cases = (case for frame, marks in false for case in _cases(frame, marks))
    return sorted(cases, key=lambda case: -case.score)


def _labels(trial: Trial) -> Iterator[tuple[Case, bool]]:
    for frame, (ranked, labels) in enumerate(zip(trial.ranked, trial.truth, strict=True)):
        best = (finds(ranked, labels) * ranked.score[:, None]).max(axis=0, initial=0)
        cases = _cases(frame, Detections.of(labels.xyxy, best, labels.class_id))
        yield from zip(cases, map(any, finds(trial.found[frame], labels).T), strict=True)


def _cases(frame: int, found: Detections) -> Iterator[Case]:
    rows = zip(found.xyxy.tolist(), found.class_id.tolist(), found.score.tolist(), strict=True)
    return (Case(frame, tuple(xyxy), class_id, score) for xyxy, class_id, score in rows)


def picture(case: Case, image: Image, trial: Trial) -> Image:
    """The case and its surroundings, with the frame's labels and detections drawn in."""
    low, high = np.reshape(case.xyxy, (2, 2))
    frame_wh = np.array(image.shape[1::-1])
    wh = np.minimum(max(_CONTEXT * (high - low).max(), _LEAST_PX), frame_wh)
    x, y = np.clip((low + high - wh) / 2, 0, frame_wh - wh).astype(int)
    scale = PICTURE_PX / wh.max()
    size = np.maximum(wh * scale, 1).astype(int).tolist()
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    crop = cv2.resize(image[y : y + int(wh[1]), x : x + int(wh[0])], size, interpolation=method)
    for drawn, colour in ((trial.truth, _LABEL_BGR), (trial.found, _MARK_BGR)):
        for xyxy in drawn[case.frame].xyxy.tolist():
            corners = np.rint((np.reshape(xyxy, (2, 2)) - (x, y)) * scale).astype(int).tolist()
            cv2.rectangle(
                crop, corners[0], corners[1], colour, 3 if tuple(xyxy) == case.xyxy else 1
            )
    return np.asarray(crop, np.uint8)
