"""The Hybrid Head's loss: 1.5 CIoU + 1.0 BCE for one branch, and for the other
1.2 GIoU + 2.0 focal + 0.8 centerness. Each term is a mean over the places that have a label.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans
from torch import Tensor
from torch.nn import functional as F
from torchvision.ops import sigmoid_focal_loss

from models.networks.hybrid_head import ANCHORS_PER_CELL, STRIDES, Guesses
from models.networks.ultralytics_parts import bbox_iou
from models.training.losses.objective import Objective

WEIGHTS = {"ciou": 1.5, "bce": 1.0, "giou": 1.2, "focal": 2.0, "centerness": 0.8}
_ANCHOR_RATIO = 4
_CENTRE_CELLS = 1.5
_REACH_STRIDES = 8
_NEVER = 1e12


class HybridObjective(Objective):
    sgd_gain = 0.25

    def forward(self, cells: dict[str, Guesses], targets: Sequence[Tensor]) -> Tensor:
        terms = {"anchored": anchored_terms, "free": anchor_free_terms}
        losses = {
            k: v for name, found in cells.items() for k, v in terms[name](found, *targets).items()
        }
        return torch.stack([WEIGHTS[name] * loss for name, loss in losses.items()]).sum()


def fitted_anchors(sizes: NDArray[np.floating]) -> NDArray[np.floating]:
    """(levels, anchors, 2), smallest first: k-means of the logarithms of (n, 2) label sizes."""
    count, rng = len(STRIDES) * ANCHORS_PER_CELL, np.random.default_rng(0)
    # The noise keeps nine clusters apart where every label has the same size.
    logs = np.log(np.tile(sizes, (count, 1)).clip(min=2))
    centres = kmeans(logs + rng.normal(0, 0.05, logs.shape), count, iter=5, rng=rng)[0]
    anchors = np.exp(np.resize(centres, (count, 2)))
    return np.asarray(anchors[np.argsort(anchors.prod(axis=1))].reshape(len(STRIDES), -1, 2))


def anchored_terms(guesses: Guesses, xyxy: Tensor, class_id: Tensor) -> dict[str, Tensor]:
    """A label goes to the anchors within a factor of 4 of its sides, in the three nearest cells."""
    assert guesses.anchor is not None
    xywh = _centred(xyxy)
    ratio = xywh[..., 2:, None] / guesses.anchor  # (B, labels, 2, places)
    misfit = ratio.maximum(1 / ratio).amax(dim=2)
    off = ((xywh[..., :2, None] - guesses.centre) / guesses.stride).abs()
    near = (off.amax(dim=2) < 1) & (off.amin(dim=2) <= 0.5)
    suits = (misfit < _ANCHOR_RATIO) | (misfit == misfit.amin(dim=2, keepdim=True))
    matched, truth, classes = _assigned(misfit.where(near & suits, _NEVER), xywh, class_id)
    ciou = bbox_iou(guesses.xywh.mT[matched], truth, CIoU=True)[:, 0]
    objectness = torch.zeros_like(guesses.quality[:, 0]).masked_scatter(
        matched, ciou.detach().clamp(0)
    )
    one_hot = F.one_hot(classes, guesses.classes.shape[1]).float()
    bce = _bce(guesses.quality[:, 0], objectness) + _bce(guesses.classes.mT[matched], one_hot)
    count = matched.sum().clamp(min=1)
    return {"ciou": (1 - ciou).sum() / count, "bce": bce / count}


def anchor_free_terms(guesses: Guesses, xyxy: Tensor, class_id: Tensor) -> dict[str, Tensor]:
    """A label goes to the cells near its centre, on the level that suits its size.

    A thin one stays on a level that has two cells across it, however long it is. One that no
    cell lies in, as a speck may be, gets the nearest fine cell.
    """
    xywh, stride = _centred(xyxy), guesses.stride
    off = (xywh[..., :2, None] - guesses.centre).abs()  # (B, labels, 2, places)
    half = xywh[..., 2:, None] / 2
    reach = (half + off).amax(dim=2)
    central = ((off < half) & (off <= _CENTRE_CELLS * stride)).all(dim=2)
    coarsest = half.amin(dim=2).clamp(STRIDES[0], STRIDES[-1])
    fits = (stride <= coarsest) & ((reach <= _REACH_STRIDES * stride) | (2 * stride > coarsest))
    fits &= (reach > _REACH_STRIDES * stride / 2) | (stride == STRIDES[0])
    suits = central & fits
    distance = off.sum(dim=2).where(stride == STRIDES[0], _NEVER)
    suits |= ~suits.any(dim=2, keepdim=True) & (distance == distance.amin(dim=2, keepdim=True))
    area = xywh[..., 2:].prod(dim=2, keepdim=True)
    matched, truth, classes = _assigned(area.where(suits, _NEVER), xywh, class_id)
    centre = guesses.centre.T.expand(len(xyxy), -1, -1)[matched]
    wanted = centerness(centre, truth)
    giou = bbox_iou(guesses.xywh.mT[matched], truth, GIoU=True)[:, 0]
    one_hot = torch.zeros_like(guesses.classes.mT)
    one_hot[matched] = F.one_hot(classes, one_hot.shape[2]).float()
    count = matched.sum().clamp(min=1)
    return {
        "giou": ((1 - giou) * wanted).sum() / wanted.sum().clamp(min=1e-6),
        "focal": sigmoid_focal_loss(guesses.classes.mT, one_hot, reduction="sum") / count,
        "centerness": _bce(guesses.quality[:, 0][matched], wanted) / count,
    }


def centerness(point: Tensor, xywh: Tensor) -> Tensor:
    """sqrt(min(l, r) / max(l, r) x min(t, b) / max(t, b)).

    A box counts as two fine cells wide at least, or a speck's cell would have none.
    """
    half, off = (xywh[:, 2:] / 2).clamp(min=STRIDES[0]), (point - xywh[:, :2]).abs()
    return ((half - off).clamp(min=0) / (half + off)).prod(dim=1).sqrt()


def _centred(xyxy: Tensor) -> Tensor:
    low, high = xyxy.chunk(2, dim=-1)
    return torch.cat([(low + high) / 2, high - low], dim=-1)


def _assigned(cost: Tensor, xywh: Tensor, class_id: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each place takes its cheapest label. Which places have one, and those labels."""
    least, label = cost.where(class_id[..., None] >= 0, _NEVER).min(dim=1)
    matched = least < _NEVER / 2
    image = matched.nonzero()[:, 0]
    return matched, xywh[image, label[matched]], class_id[image, label[matched]]


def _bce(logits: Tensor, truth: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, truth, reduction="sum")
