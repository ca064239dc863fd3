"""alunet's loss: labels become a dense heat map, with a box to regress in every hot cell."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from models.networks.alunet import REACH_UNIT_PX, STRIDE
from models.training.labels import LabelledFrame, Labels
from models.training.losses.objective import Objective

_SMALLEST_HALF_PX = 12.0
_RAMP_MAX_PX = 64
_PLATEAU = 1.15
_OTHER_CLASS_WEIGHT = 0.3
_SMALLEST_VISIBLE_PX = 4.5
_BEYOND_CROP_PX = 256
_EVEN_CELLS, _EVENING, _MAX_WEIGHT = 16, 0.65, 2.5
_REACH_GAIN, _OVERLAP_GAIN = 0.375, 2.0
_FINITE_LOG_REACH = 6


class Targets(NamedTuple):
    """One entry for each cell of a crop."""

    class_id: NDArray[np.int64]
    heat: NDArray[np.float32]
    """The score wanted for that class; the other classes want 0."""
    weight: NDArray[np.float32]
    log_reach: NDArray[np.float32]


def cell_targets(labels: Labels, side_px: int) -> Targets:
    """Heat is 1 in the middle of a label and falls to 0 at its sides, since labels are loose.

    A label's weight grows far more slowly than its area, so that specks count beside bands.
    """
    steps = (np.arange(side_px // STRIDE, dtype=np.float32) + 0.5) * STRIDE
    cells = np.stack(np.meshgrid(steps, steps), axis=-1)
    grid = cells.shape[:2]
    targets = Targets(
        np.zeros(grid, np.int64),
        np.zeros(grid, np.float32),
        np.ones(grid, np.float32),
        np.zeros((*grid, 4), np.float32),
    )
    half_px = np.linalg.norm(labels.half_axes, axis=2)
    xyxy = labels.xyxy
    # Boxes are cut well beyond the crop, so that a long defect fills a tile.
    low, high = -_BEYOND_CROP_PX, side_px + _BEYOND_CROP_PX
    around_crop = (low, low, high, high)
    near = np.flatnonzero((xyxy[:, 2:] > -STRIDE).all(1) & (xyxy[:, :2] < side_px + STRIDE).all(1))
    for i in sorted(near, key=lambda i: -half_px[i].prod()):  # a smaller label paints over a larger
        off_centre = np.abs((cells - labels.centre[i]) @ (labels.half_axes[i].T / half_px[i]))
        outer_px = np.maximum(half_px[i], _SMALLEST_HALF_PX)
        depth = np.clip((outer_px - off_centre) / np.minimum(outer_px, _RAMP_MAX_PX), 0, 1)
        heat = np.minimum(_PLATEAU * (depth * (2 - depth)).prod(axis=2), 1)
        hot = heat > 0.5 * targets.heat
        if 2 * half_px[i].max() < _SMALLEST_VISIBLE_PX:  # shrunk out of sight: counts neither way
            targets.weight[hot] = 0
        elif hot.any():
            _, box = labels.part(int(i), around_crop)
            reach_px = np.hstack([cells[hot] - box[:2], box[2:] - cells[hot]])
            targets.class_id[hot], targets.heat[hot] = labels.class_id[i], heat[hot]
            targets.weight[hot] = min((_EVEN_CELLS / heat.sum()) ** _EVENING, _MAX_WEIGHT)
            targets.log_reach[hot] = np.log(np.maximum(reach_px / REACH_UNIT_PX + 1, 0.2))
    return targets


def dense_loss(logits: Tensor, log_reach: Tensor, targets: Sequence[Tensor]) -> Tensor:
    """Quality focal loss on the heat map, plus smooth L1 and IoU on the boxes of hot cells."""
    class_id, heat, weight, true_log_reach = targets
    logits, log_reach = (x.float().permute(0, 2, 3, 1) for x in (logits, log_reach))
    truth = torch.zeros_like(logits).scatter_(-1, class_id[..., None], heat[..., None])
    entropy = F.binary_cross_entropy_with_logits(logits, truth, reduction="none")
    focus = (logits.sigmoid() - truth).square()
    # Doubt about a defect's class must not halve its score and let it pass.
    focus = focus * torch.where(truth > 0, 1, 1 - (1 - _OTHER_CLASS_WEIGHT) * heat[..., None])
    miss = F.smooth_l1_loss(log_reach, true_log_reach, beta=0.03, reduction="none").sum(-1)
    misplaced = _REACH_GAIN * miss + _OVERLAP_GAIN * (1 - _overlap(log_reach, true_log_reach))
    total = (weight * ((entropy * focus).sum(-1) + heat * misplaced)).sum()
    return total / (weight * heat).sum().clamp(min=_EVEN_CELLS)


def _overlap(log_reach: Tensor, true_log_reach: Tensor) -> Tensor:
    """The IoU of two boxes that are given from the same cell."""
    reach, true_reach = (
        x.clamp(max=_FINITE_LOG_REACH).exp() - 1 for x in (log_reach, true_log_reach)
    )
    area, true_area, shared = (
        (sides[..., :2] + sides[..., 2:]).clamp(min=1e-3).prod(-1)
        for sides in (reach, true_reach, torch.minimum(reach, true_reach))
    )
    return shared / (area + true_area - shared)


class DenseObjective(Objective):
    @staticmethod
    def targets(crops: Sequence[LabelledFrame]) -> list[NDArray[Any]]:
        rows = (cell_targets(crop.labels, len(crop.image)) for crop in crops)
        return list(map(np.stack, zip(*rows, strict=True)))

    def forward(self, cells: tuple[Tensor, Tensor], targets: Sequence[Tensor]) -> Tensor:
        return dense_loss(*cells, targets)
