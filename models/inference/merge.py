"""Joins the pieces of one defect that overlapping windows, tiles or frames, each saw.

Classes are never joined: a recipe may tolerate one class and not another.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from models import boxes
from models.boxes import Boxes
from models.detections import Detections

CUT_PX = 8
_SAME_IN_STRIP = 0.5
NESTED = 0.5
_SMALLEST_PART = 0.01
_BLOCK = 512

Groups = NDArray[np.int64]
"""For each piece, the index of the defect that it belongs to."""


def seam_groups(pieces: Sequence[Detections], windows: NDArray[np.integer]) -> Groups:
    """Groups the concatenated `pieces`, where `pieces[i]` was seen in `windows[i]` (xyxy).

    Neighbours see the same pixels only in the strip that they share, so only the parts of two
    boxes in that strip are compared. Each box is linked to its best match there.
    """
    first = np.cumsum([0, *map(len, pieces)])
    used = np.flatnonzero(np.diff(first))
    extents = windows[used].astype(np.float32)
    links = [
        (first[i] + a, first[j] + b)
        for i, j in used[np.argwhere(np.triu(boxes.intersection(extents, extents) > 0, 1))]
        for a, b in seam_links(pieces[i], windows[i], pieces[j], windows[j])
    ]
    return components(first[-1], links)


def nested_groups(found: Detections) -> Groups:
    """Groups boxes that lie mostly in one another. A speck inside a large box stays apart."""
    area = boxes.area(found.xyxy)
    links: list[tuple[int, int]] = []
    for start in range(0, len(found), _BLOCK):
        rows = slice(start, start + _BLOCK)
        part = boxes.inside(found.xyxy[rows], found.xyxy) >= NESTED
        part &= found.class_id[rows, None] == found.class_id
        part &= area[rows, None] >= _SMALLEST_PART * area
        links += np.add(np.argwhere(part), (start, 0)).tolist()
    return components(len(found), links)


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
    strip = np.concatenate([np.maximum(a_window, b_window)[:2], np.minimum(a_window, b_window)[2:]])
    a_part, b_part = boxes.clip(a.xyxy, strip), boxes.clip(b.xyxy, strip)
    nesting = boxes.nesting(a_part, b_part)
    # The boxes of a slanting defect share little even in the strip; what shows that it goes on
    # is that a window's edge cuts it.
    cut = _cut(a.xyxy, a_window, b_window)[:, None] | _cut(b.xyxy, b_window, a_window)
    may_join = (nesting >= _SAME_IN_STRIP) | (cut & (nesting > 0))
    fit = boxes.iou(a_part, b_part) * (may_join & (a.class_id[:, None] == b.class_id))
    yield from ((int(i), int(fit[i].argmax())) for i in np.flatnonzero(fit.any(axis=1)))
    yield from ((int(fit[:, j].argmax()), int(j)) for j in np.flatnonzero(fit.any(axis=0)))


def _cut(xyxy: Boxes, window: NDArray[np.number], other: NDArray[np.number]) -> NDArray[np.bool_]:
    """Which boxes reach an edge of `window` that `other` sees beyond."""
    seen_beyond = np.concatenate([other[:2] < window[:2], other[2:] > window[2:]])
    return np.asarray(((np.abs(xyxy - window) <= CUT_PX) & seen_beyond).any(axis=1))


def components(count: int, links: Sequence[tuple[int, int]]) -> Groups:
    """Groups `count` pieces so that linked ones are together."""
    parent = list(range(count))

    def root(node: int) -> int:
        while parent[node] != node:
            parent[node] = parent[parent[node]]
            node = parent[node]
        return node

    for a, b in links:
        parent[root(a)] = root(b)
    return np.unique([root(node) for node in range(count)], return_inverse=True)[1]
