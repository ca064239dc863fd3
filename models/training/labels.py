"""Labelled defects as rectangles that stay exact when a frame is turned or mirrored."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from camera.images import Image
from models.detections import Detections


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

    def moved(self, affine: NDArray[np.floating]) -> "Labels":
        """After a 2 x 3 transform that keeps right angles."""
        turn, shift = affine[:, :2].T, affine[:, 2]
        return Labels.of(self.centre @ turn + shift, self.half_axes @ turn, self.class_id)


@dataclass(frozen=True)
class LabelledFrame:
    image: Image
    labels: Labels
