"""What the training loop expects of a loss."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import nn

from models.training.labels import LabelledFrame

_SMALLEST_PX = 2


class Objective(nn.Module):
    """`forward(cells, targets)` gives the loss for each image, from a network's undecoded cells."""

    sgd_gain = 1.0
    """With the batch size, it scales the loss to what SGD's published rates expect."""

    @staticmethod
    def targets(crops: Sequence[LabelledFrame]) -> list[NDArray[Any]]:
        """Runs in the data loader. (B, M, 4) xyxy and (B, M) class ids, padded with class -1."""
        side = len(crops[0].image)
        shown = [crop.labels.within((0, 0, side, side)).as_detections() for crop in crops]
        shown = [
            found[(found.xyxy[:, 2:] - found.xyxy[:, :2]).max(axis=1) >= _SMALLEST_PX]
            for found in shown
        ]
        most = max(1, *map(len, shown))
        xyxy = np.tile(np.array([0, 0, 1, 1], np.float32), (len(crops), most, 1))
        class_id = np.full((len(crops), most), -1)
        for row, found in enumerate(shown):
            xyxy[row, : len(found)], class_id[row, : len(found)] = found.xyxy, found.class_id
        return [xyxy, class_id]
