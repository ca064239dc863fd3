"""Labelled defects as rectangles that stay exact when a frame is turned or mirrored."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from camera.images import Image
from models.detections import Detections

_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], np.float32)
_SLIVER_SHARE, _SLIVER_PX = 0.2, 40


@dataclass(frozen=True)
class Labels:
    centre: NDArray[np.float32]
    """(n, 2) in pixels."""
    half_axes: NDArray[np.float32]
    """(n, 2, 2): two perpendicular vectors from the centre to the sides."""
    class_id: NDArray[np.int64]

    @classmethod
    def of(cls, centre: ArrayLike, half_axes: ArrayLike, class_id: ArrayLike) -> Self:
        return cls(
            np.asarray(centre, np.float32).reshape(-1, 2),
            np.asarray(half_axes, np.float32).reshape(-1, 2, 2),
            np.asarray(class_id, np.int64).reshape(-1),
        )

    def __len__(self) -> int:
        return len(self.class_id)

    def __add__(self, other: "Labels") -> "Labels":
        return Labels(
            np.concatenate([self.centre, other.centre]),
            np.concatenate([self.half_axes, other.half_axes]),
            np.concatenate([self.class_id, other.class_id]),
        )

    def as_detections(self) -> Detections:
        return Detections.of(self.xyxy, np.ones(len(self)), self.class_id)

    @property
    def xyxy(self) -> NDArray[np.float32]:
        reach = np.abs(self.half_axes).sum(axis=1)
        return np.hstack([self.centre - reach, self.centre + reach])

    def part(
        self, index: int, window: tuple[int, int, int, int]
    ) -> tuple[float, NDArray[np.float32]]:
        """The area of one label that shows in `window`, and the upright box around that part.

        Of a label outside the window, the box is the whole one.
        """
        corners = self.centre[index] + _CORNERS @ self.half_axes[index]
        frame = np.array(window, np.float32)[[[0, 1], [2, 1], [2, 3], [0, 3]]]
        area, part = cv2.intersectConvexConvex(corners, frame)
        points = np.asarray(part, np.float32).reshape(-1, 2) if area > 0 else corners
        return area, np.concatenate([points.min(axis=0), points.max(axis=0)])

    def within(self, window: tuple[int, int, int, int]) -> "Labels":
        """Upright boxes around what shows of each label in `window`. Slivers are left out."""
        kept, xyxy = [], []
        for index, half_axes in enumerate(self.half_axes):
            area, box = self.part(index, window)
            whole = 4 * abs(np.linalg.det(half_axes))
            if area > 0 and area >= min(_SLIVER_SHARE * whole, _SLIVER_PX**2):
                kept.append(index)
                xyxy.append(box)
        low, high = np.reshape(xyxy, (-1, 2, 2)).transpose(1, 0, 2)
        return Labels.of(
            (low + high) / 2, (high - low)[:, None] / 2 * np.eye(2), self.class_id[kept]
        )

    def moved(self, affine: NDArray[np.floating]) -> "Labels":
        """After a 2 x 3 transform that keeps right angles."""
        turn, shift = affine[:, :2].T, affine[:, 2]
        return Labels.of(self.centre @ turn + shift, self.half_axes @ turn, self.class_id)


@dataclass(frozen=True)
class LabelledFrame:
    image: Image
    labels: Labels
