"""Geometry of boxes, given as (n, 4) arrays of x0, y0, x1, y1."""

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.floating]
_TINY = 1e-9


def area(xyxy: Boxes) -> NDArray[np.floating]:
    return (xyxy[..., 2] - xyxy[..., 0]) * (xyxy[..., 3] - xyxy[..., 1])


def long_side(xyxy: Boxes) -> NDArray[np.floating]:
    return np.asarray((xyxy[..., 2:] - xyxy[..., :2]).max(axis=-1))


def clip(xyxy: Boxes, window: NDArray[np.number]) -> Boxes:
    """The part of each box inside `window`; a box outside it is left with no area."""
    return np.clip(xyxy, window[[0, 1, 0, 1]], window[[2, 3, 2, 3]]).astype(np.float32)


def intersection(a: Boxes, b: Boxes) -> NDArray[np.floating]:
    """The area shared by every pair, (len(a), len(b))."""
    width = np.minimum(a[:, None, 2], b[:, 2]) - np.maximum(a[:, None, 0], b[:, 0])
    height = np.minimum(a[:, None, 3], b[:, 3]) - np.maximum(a[:, None, 1], b[:, 1])
    return np.asarray(np.maximum(width, 0) * np.maximum(height, 0))


def iou(a: Boxes, b: Boxes) -> NDArray[np.floating]:
    shared = intersection(a, b)
    return _share(shared, area(a)[:, None] + area(b) - shared)


def inside(a: Boxes, b: Boxes) -> NDArray[np.floating]:
    """The share of each box of `a` that lies in each box of `b`."""
    return _share(intersection(a, b), area(a)[:, None])


def nesting(a: Boxes, b: Boxes) -> NDArray[np.floating]:
    """For every pair, the share of the smaller box that lies in the larger."""
    return _share(intersection(a, b), np.minimum(area(a)[:, None], area(b)))


def _share(part: NDArray[np.floating], whole: NDArray[np.floating]) -> NDArray[np.floating]:
    """Zero where a box has no area."""
    return np.asarray(part / (whole + _TINY))
