"""Geometry of boxes, given as (n, 4) arrays of x0, y0, x1, y1."""

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.floating]
_TINY = 1e-9


def area(xyxy: Boxes) -> NDArray[np.floating]:
    return (xyxy[..., 2] - xyxy[..., 0]) * (xyxy[..., 3] - xyxy[..., 1])


def long_side(xyxy: Boxes) -> NDArray[np.floating]:
    return np.asarray((xyxy[..., 2:] - xyxy[..., :2]).max(axis=-1))


def clip(xyxy: NDArray[np.number], window: NDArray[np.number]) -> Boxes:
    """The part of each box inside `window`, or inside its own; one outside is left with no area."""
    inner = np.maximum(xyxy, window[..., [0, 1, 0, 1]])
    return np.asarray(np.minimum(inner, window[..., [2, 3, 2, 3]]), np.float32)


class Overlap:
    """Of each box of `a` with the box of `b` in the same row. A share of no area is zero."""

    def __init__(self, a: Boxes, b: Boxes) -> None:
        width = np.minimum(a[..., 2], b[..., 2]) - np.maximum(a[..., 0], b[..., 0])
        height = np.minimum(a[..., 3], b[..., 3]) - np.maximum(a[..., 1], b[..., 1])
        self.shared: NDArray[np.floating] = np.maximum(width, 0) * np.maximum(height, 0)
        self._a, self._b = area(a), area(b)

    @property
    def iou(self) -> NDArray[np.floating]:
        return self._share_of(self._a + self._b - self.shared)

    @property
    def inside(self) -> NDArray[np.floating]:
        """The share of `a` that lies in `b`."""
        return self._share_of(self._a)

    @property
    def nesting(self) -> NDArray[np.floating]:
        """The share of the smaller box that lies in the larger."""
        return self._share_of(np.minimum(self._a, self._b))

    def _share_of(self, whole: NDArray[np.floating]) -> NDArray[np.floating]:
        return np.asarray(self.shared / (whole + _TINY))


def intersection(a: Boxes, b: Boxes) -> NDArray[np.floating]:
    """The area shared by every pair, (len(a), len(b))."""
    return Overlap(a[:, None], b).shared


def iou(a: Boxes, b: Boxes) -> NDArray[np.floating]:
    return Overlap(a[:, None], b).iou


def inside(a: Boxes, b: Boxes) -> NDArray[np.floating]:
    """The share of each box of `a` that lies in each box of `b`."""
    return Overlap(a[:, None], b).inside
