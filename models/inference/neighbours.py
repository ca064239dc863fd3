"""Finds which boxes may overlap without comparing every pair, for frames with thousands of specks.

The frame is cut into level lanes, one set for each class. Laid end to end the lanes make one line,
on which a box is a stretch for each lane that it touches, and one sort brings neighbours together.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models.detections import Detections

Indices = NDArray[np.int64]
Groups = Indices
"""For each piece, the index of the group that it belongs to."""


class _Stretches(NamedTuple):
    """In the order of their starts."""

    box: Indices
    start: NDArray[np.float64]
    end: NDArray[np.float64]
    is_top: NDArray[np.bool_]
    """Whether this is the first lane of its box."""


def near_pairs(found: Detections) -> tuple[Indices, Indices]:
    """Every pair of one class that overlaps, once in each order, and some that are only near."""
    box, start, end, is_top = _stretches(found)
    after = np.arange(len(box)) + 1
    first, step = _counted_off(np.maximum(np.searchsorted(start, end) - after, 0))
    second = after[first] + step
    once = is_top[first] | is_top[second]
    a, b = box[first[once]], box[second[once]]
    return np.concatenate([a, b]), np.concatenate([b, a])


def clusters(found: Detections) -> Groups:
    """Groups such that boxes of one class that overlap are always in the same one."""
    box, start, end, is_top = _stretches(found)
    opens = np.ones(len(box), bool)
    opens[1:] = start[1:] >= np.maximum.accumulate(end)[:-1]
    run = np.cumsum(opens) - 1
    top_run = np.empty(len(found), np.int64)
    top_run[box[is_top]] = run[is_top]
    links = np.column_stack([top_run[box[~is_top]], run[~is_top]])
    return components(int(opens.sum()), links)[top_run]


def components(count: int, links: ArrayLike) -> Groups:
    """Groups `count` pieces so that those in a linked pair are together."""
    a, b = np.asarray(links, np.int64).reshape(-1, 2).T
    root = np.arange(count)
    while len(a):
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(above := root[root], root):
            root = above
        a, b = root[a], root[b]
        a, b = a[a != b], b[a != b]
    return np.asarray(np.cumsum(root == np.arange(count))[root] - 1)


def _stretches(found: Detections) -> _Stretches:
    x0, y0, x1, y1 = found.xyxy.T.astype(np.float64)
    lane_px = max(float((y1 - y0).sum()) / max(len(found), 1), 1)
    top, bottom = (np.floor(y / lane_px).astype(np.int64) for y in (y0, y1))
    lanes = bottom.max(initial=0) - top.min(initial=0) + 1
    length_px = np.ceil(x1.max(initial=0) - x0.min(initial=0)) + 1
    box, below = _counted_off(np.maximum(bottom - top, 0) + 1)
    origin = ((found.class_id * lanes + top)[box] + below) * length_px
    start = origin + x0[box]
    order = np.argsort(start)
    box = box[order]
    return _Stretches(box, start[order], origin[order] + x1[box], below[order] == 0)


def _counted_off(counts: Indices) -> tuple[Indices, Indices]:
    """[2, 0, 1] gives the owners [0, 0, 2] and their steps [0, 1, 0]."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
