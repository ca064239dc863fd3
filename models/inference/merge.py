"""Joins the pieces of one defect that overlapping windows, tiles or frames, each saw.

Classes are never joined: a recipe may tolerate one class and not another.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from models import boxes
from models.boxes import Boxes
from models.detections import Detections
from models.inference.neighbours import Groups, Indices, components, near_pairs

__all__ = ["CUT_PX", "NESTED", "components", "join", "nested_groups", "seam_groups", "seam_links"]

CUT_PX = 8
_SAME_IN_STRIP = 0.5
NESTED = 0.5
_SMALLEST_PART = 0.01


def seam_groups(pieces: Detections, seen_in: Indices, windows: NDArray[np.integer]) -> Groups:
    """Groups `pieces`, where piece i was seen in the window (xyxy) `windows[seen_in[i]]`."""
    return components(len(pieces), _links(pieces, seen_in, windows))


def nested_groups(found: Detections) -> Groups:
    """Groups boxes that lie mostly in one another. A speck inside a large box stays apart."""
    a, b = near_pairs(found)
    area = boxes.area(found.xyxy)
    part = boxes.Overlap(found.xyxy[a], found.xyxy[b]).inside >= NESTED
    part &= area[a] >= _SMALLEST_PART * area[b]
    return components(len(found), np.column_stack([a, b])[part])


def join(pieces: Detections, groups: Groups) -> Detections:
    """One detection for each group: the box around its pieces, and their best score."""
    order = np.argsort(groups, kind="stable")
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    pieces = pieces[order]
    low = np.minimum.reduceat(pieces.xyxy[:, :2], starts)
    high = np.maximum.reduceat(pieces.xyxy[:, 2:], starts)
    score = np.maximum.reduceat(pieces.score, starts)
    return Detections(np.hstack([low, high]), score, pieces.class_id[starts])


def seam_links(
    a: Detections, a_window: NDArray[np.number], b: Detections, b_window: NDArray[np.number]
) -> Iterator[tuple[int, int]]:
    """The pairs of boxes that are pieces of one defect."""
    pieces, seen_in = Detections.concatenate([a, b]), np.repeat([0, 1], [len(a), len(b)])
    for i, j in np.sort(_links(pieces, seen_in, np.array([a_window, b_window]))).tolist():
        yield i, j - len(a)


def _links(pieces: Detections, seen_in: Indices, windows: NDArray[np.number]) -> Indices:
    """Neighbours see the same pixels only in the strip that they share, so only the parts of two
    boxes in that strip are compared. Each box is linked to its best match in each other window.
    """
    pairs = np.column_stack(near_pairs(pieces))
    a, b = pairs[seen_in[pairs[:, 0]] != seen_in[pairs[:, 1]]].T
    a_box, b_box = pieces[a].xyxy, pieces[b].xyxy
    a_window, b_window = windows.take(seen_in[a], axis=0), windows.take(seen_in[b], axis=0)
    strip = boxes.clip(a_window, b_window)
    parts = boxes.Overlap(boxes.clip(a_box, strip), boxes.clip(b_box, strip))
    # The boxes of a slanting defect share little even in the strip; what shows that it goes on
    # is that a window's edge cuts it.
    cut = _cut(a_box, a_window, b_window) | _cut(b_box, b_window, a_window)
    may_join = (parts.nesting >= _SAME_IN_STRIP) | (cut & (parts.nesting > 0))
    a, b = a[may_join], b[may_join]
    choice = a * len(windows) + seen_in[b]
    order = np.lexsort((b, -parts.iou[may_join], choice))
    best = order[np.diff(choice[order], prepend=-1) > 0]
    return np.column_stack([a[best], b[best]])


def _cut(xyxy: Boxes, window: NDArray[np.number], other: NDArray[np.number]) -> NDArray[np.bool_]:
    """Which boxes reach an edge of their `window` that the `other` sees beyond."""
    seen_beyond = (other - window) * np.array([-1, -1, 1, 1]) > 0
    return np.asarray(((np.abs(xyxy - window) <= CUT_PX) & seen_beyond).any(axis=1))
