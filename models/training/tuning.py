"""Chooses the thresholds and the trusted views, on frames that training has not seen."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from models import boxes
from models.detections import Detections
from models.inference.fusion import Sightings
from models.inference.manifest import Views
from models.training.metrics import tally

THRESHOLDS = np.arange(20, 81, 2) / 100
_FALSE_MARKS_PER_MISS = 3
_NEIGHBOURS = np.array([1, 2, 3, 2, 1]) / 9
_SIZES = list(itertools.product((0.05, 0.02, 0.1), (1.0, 0.25, 0.1)))
_ALUNET_VIEWS, _LARGE_ODDS = Views(0.05, 0.1, tile_odds=0.67), 0.5
_WHOLE_SEES_SCORE, _WHOLE_SEES_SHARE = 0.35, 0.75
_WORTH_A_CHANGE = 2.0
_CLEAN_MARGIN = 0.05


def alunet_views(
    sightings: Sequence[Sightings], truth: Sequence[Detections], class_count: int
) -> Views:
    """Large defects are left more to the whole view, but only of a class that it is shown to see.

    A hairline is large too, and vanishes when the frame is shrunk.
    """
    large = [
        labels[boxes.long_side(labels.xyxy) > _ALUNET_VIEWS.tiles_to * max(seen.plan.frame_wh)]
        for seen, labels in zip(sightings, truth, strict=True)
    ]
    whole = [seen.whole[seen.whole.score >= _WHOLE_SEES_SCORE] for seen in sightings]
    rates = (tally(whole, large, class_id).found_rate or 0 for class_id in range(class_count))
    odds = tuple(_LARGE_ODDS if rate >= _WHOLE_SEES_SHARE else 1.0 for rate in rates)
    return replace(_ALUNET_VIEWS, large_odds=odds)


def choose_operating_point(
    sightings: Sequence[Sightings],
    truth: Sequence[Detections],
    class_count: int,
    default: Views | None = None,
) -> tuple[Views, float]:
    """The views and the one threshold at which misses and false marks cost least.

    A miss costs as much as three false marks. Costs are averaged over neighbouring thresholds,
    and other views must clearly beat the default, so that luck on a few frames does not decide.
    Of the thresholds within one standard error of the least cost, the middle one is taken.
    """
    choices = []
    default = default or Views()
    for whole_from, tiles_to in _SIZES:
        views = replace(default, whole_from=whole_from, tiles_to=tiles_to)
        costs = []
        for threshold in THRESHOLDS:
            thresholds = np.full(class_count, threshold)
            counted = tally([seen.defects(views, thresholds) for seen in sightings], truth)
            misses = counted.labelled - counted.found
            costs.append(misses + counted.false_marks / _FALSE_MARKS_PER_MISS)
        smooth = np.convolve(np.pad(costs, 2, "edge"), _NEIGHBOURS, "valid")
        cost = smooth.min() + _WORTH_A_CHANGE * (views != default)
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
