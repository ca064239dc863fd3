"""Ultralytics' loss for its own head, with YOLO-AL's Focaler terms for the box if asked."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn

from models.networks.ultralytics_parts import BboxLoss, bbox_iou, v8DetectionLoss
from models.training.losses.objective import Objective

_GAINS = SimpleNamespace(box=7.5, cls=0.5, dfl=1.5)
_FOCALER_D, _FOCALER_U = 0.0, 0.95
_ALPHA, _DELTA, _MOMENTUM = 1.9, 3.0, 0.01


class FocalerLoss(nn.Module):
    """L = L_X + IoU - clip((IoU - d) / (u - d), 0, 1), where L_X is the WIoU, CIoU or GIoU loss.

    L_WIoU = beta / (delta alpha^(beta - delta)) exp(rho^2 / (Wg^2 + Hg^2)) (1 - IoU), Eq. 8 and 9.
    beta is 1 - IoU over its running mean; neither it nor the denominator has a gradient.
    """

    mean_iou_loss: Tensor

    def __init__(self, kind: str) -> None:
        super().__init__()
        self._kind = kind.removeprefix("focaler-")
        self.register_buffer("mean_iou_loss", torch.tensor(1.0))

    def forward(self, guess: Tensor, truth: Tensor) -> Tensor:
        """From two (n, 4) xyxy to (n, 1)."""
        iou: Tensor = bbox_iou(guess, truth, xywh=False)
        if self._kind == "wiou":
            loss = self._wise(guess, truth, 1 - iou)
        else:
            loss = 1 - bbox_iou(
                guess, truth, False, GIoU=self._kind == "giou", CIoU=self._kind == "ciou"
            )
        return loss + iou - ((iou - _FOCALER_D) / (_FOCALER_U - _FOCALER_D)).clamp(0, 1)

    def _wise(self, guess: Tensor, truth: Tensor, iou_loss: Tensor) -> Tensor:
        apart = (guess[:, :2] + guess[:, 2:] - truth[:, :2] - truth[:, 2:]) / 2
        around = guess[:, 2:].maximum(truth[:, 2:]) - guess[:, :2].minimum(truth[:, :2])
        distance = apart.square().sum(1, True) / around.square().sum(1, True).detach()
        beta = iou_loss.detach() / self.mean_iou_loss
        if self.training and len(guess):
            self.mean_iou_loss.lerp_(iou_loss.detach().mean(), _MOMENTUM)
        gain: Tensor = beta / (_DELTA * _ALPHA ** (beta - _DELTA))
        return gain * distance.exp() * iou_loss


class _FocalerBoxes(BboxLoss):  # type: ignore[misc]
    def __init__(self, bins: int, focaler: FocalerLoss) -> None:
        super().__init__(bins)
        self.focaler = focaler

    def forward(self, *arguments: Tensor) -> tuple[Tensor, Tensor]:
        _, guess, _, truth, scores, total, matched, *_ = arguments
        weight = scores[matched].sum(-1, keepdim=True)
        box_loss = (self.focaler(guess[matched], truth[matched]) * weight).sum() / total
        return box_loss, super().forward(*arguments)[1]


class StockObjective(Objective):
    def __init__(self, head: Any, box_loss: str | None) -> None:
        super().__init__()
        self._head = SimpleNamespace(stride=head.stride, nc=head.nc, reg_max=head.reg_max)
        self.focaler = FocalerLoss(box_loss) if box_loss else None
        self._loss: Any = None

    def forward(self, cells: dict[str, Any], targets: Sequence[Tensor]) -> Tensor:
        xyxy, class_id = targets
        if self._loss is None:  # it learns its device from a model's parameters
            model = SimpleNamespace(
                args=_GAINS, model=[self._head], parameters=lambda: iter([xyxy])
            )
            self._loss = v8DetectionLoss(model)
            if self.focaler:
                self._loss.bbox_loss = _FocalerBoxes(self._head.reg_max, self.focaler)
        present = class_id >= 0
        low, high = xyxy[present].chunk(2, dim=1)
        side_px = cells["feats"][0].shape[2] * float(self._head.stride[0])
        batch = {
            "batch_idx": present.nonzero()[:, 0].float(),
            "cls": class_id[present].float(),
            "bboxes": torch.cat([(low + high) / 2, high - low], dim=1) / side_px,
        }
        in_float = {key: cells[key].float() for key in ("boxes", "scores")}
        in_float["feats"] = [grid.detach()[:1, :1].float() for grid in cells["feats"]]
        total: Tensor = self._loss(in_float, batch)[0].sum() / len(xyxy)
        return total
