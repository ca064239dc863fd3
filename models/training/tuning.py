"""Chooses the thresholds and the trusted views, on frames that training has not seen."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from models.detections import Detections
from models.inference.fusion import Sightings
from models.inference.manifest import Views
from models.training.metrics import tally

THRESHOLDS = np.arange(20, 81, 2) / 100
_FALSE_MARKS_PER_MISS = 3
_NEIGHBOURS = np.array([1, 2, 3, 2, 1]) / 9
_VIEWS = [Views(*pair) for pair in itertools.product((0.05, 0.02, 0.1), (1.0, 0.25, 0.1))]
_WORTH_A_CHANGE = 2.0
_CLEAN_MARGIN = 0.05


def choose_operating_point(
    sightings: Sequence[Sightings], truth: Sequence[Detections], class_count: int
) -> tuple[Views, float]:
    """The views and the one threshold at which misses and false marks cost least.

    A miss costs as much as three false marks. Costs are averaged over neighbouring thresholds,
    and other views must clearly beat the default, so that luck on a few frames does not decide.
    Of the thresholds within one standard error of the least cost, the middle one is taken.
    """
    choices = []
    for views in _VIEWS:
        costs = []
        for threshold in THRESHOLDS:
            thresholds = np.full(class_count, threshold)
            counted = tally([seen.defects(views, thresholds) for seen in sightings], truth)
            misses = counted.labelled - counted.found
            costs.append(misses + counted.false_marks / _FALSE_MARKS_PER_MISS)
        smooth = np.convolve(np.pad(costs, 2, "edge"), _NEIGHBOURS, "valid")
        cost = smooth.min() + _WORTH_A_CHANGE * (views != _VIEWS[0])
        as_good = smooth <= smooth.min() + np.sqrt(smooth.min())
        choices.append((cost, views, round(float(np.median(THRESHOLDS[as_good])), 2)))
    return min(choices, key=lambda choice: choice[0])[1:]


def clear_of_clean_frames(thresholds: Sequence[float], clean: Iterable[Detections]) -> list[float]:
    """Raises each class's threshold clear of its scores on all but one of these clean frames."""
    peaks = np.array(
        [
            [seen.score[seen.class_id == c].max(initial=0) for c in range(len(thresholds))]
            for seen in clean
        ]
    )
    runner_up = np.sort(peaks, axis=0)[-2]
    clear = np.minimum(runner_up + _CLEAN_MARGIN, THRESHOLDS[-1])
    return [round(float(threshold), 2) for threshold in np.maximum(thresholds, clear)]
