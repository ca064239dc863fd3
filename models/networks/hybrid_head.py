"""MCH-YOLOv12's Hybrid Head: an anchor-based branch beside an anchor-free one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from models.networks.network import cell_centres, from_reach
from models.networks.ultralytics_parts import Conv

STRIDES = (8, 16, 32)
ANCHORS_PER_CELL = 3
_WIDTH = 64
_PRIOR = 0.01
_MAX_LOG_REACH = 6.0


class Guesses(NamedTuple):
    """One branch's answer for N places. A place is a cell, or one anchor of a cell."""

    xywh: Tensor
    """(B, 4, N) in pixels."""
    quality: Tensor
    """(B, 1, N): the logit of objectness or of centerness."""
    classes: Tensor
    """(B, classes, N) logits."""
    centre: Tensor
    """(2, N): each place's cell, in pixels."""
    stride: Tensor
    """(N,)"""
    anchor: Tensor | None = None
    """(2, N): each place's anchor size."""


class _Towers(nn.Module):
    """A decoupled head for one map: a tower for box and quality, and another for the class."""

    def __init__(self, inputs: int, class_count: int, per_cell: int) -> None:
        super().__init__()
        self._shapes = [(per_cell, count) for count in (4, 1, class_count)]
        self.stem = Conv(inputs, _WIDTH)
        self.box_tower, self.class_tower = Conv(_WIDTH, _WIDTH, 3), Conv(_WIDTH, _WIDTH, 3)
        self.box, self.quality, self.classes = (
            nn.Conv2d(_WIDTH, a * n, 1) for a, n in self._shapes
        )

    def forward(self, x: Tensor) -> list[Tensor]:
        """Box, quality and classes, each as (B, values, anchors H W)."""
        x, cells = self.stem(x), x.shape[2] * x.shape[3]
        boxes = self.box_tower(x)
        maps = (self.box(boxes), self.quality(boxes), self.classes(self.class_tower(x)))
        return [
            found.float().reshape(-1, *shape, cells).transpose(1, 2).flatten(2)
            for found, shape in zip(maps, self._shapes, strict=True)
        ]


class _Branch(nn.Module):
    def __init__(self, widths: Sequence[int], class_count: int, per_cell: int, rare: str) -> None:
        """`rare` names the output that starts near zero, since most places hold nothing."""
        super().__init__()
        self._per_cell = per_cell
        self.levels = nn.ModuleList(_Towers(width, class_count, per_cell) for width in widths)
        for level in self.levels:
            nn.init.constant_(level.get_parameter(f"{rare}.bias"), math.log(_PRIOR / (1 - _PRIOR)))

    def _raw(self, maps: Sequence[Tensor]) -> Guesses:
        answers = zip(*(level(x) for level, x in zip(self.levels, maps, strict=True)), strict=True)
        centres = [
            cell_centres(x).repeat(1, self._per_cell) * s
            for x, s in zip(maps, STRIDES, strict=True)
        ]
        strides = [
            torch.full_like(centre[0], s) for centre, s in zip(centres, STRIDES, strict=True)
        ]
        box, quality, classes = (torch.cat(parts, dim=2) for parts in answers)
        return Guesses(box, quality, classes, torch.cat(centres, dim=1), torch.cat(strides))


class AnchorBranch(_Branch):
    """centre = cell + (2 sigmoid(t) - 1) stride, and size = anchor (2 sigmoid(t))^2."""

    anchors: Tensor

    def __init__(self, widths: Sequence[int], class_count: int) -> None:
        super().__init__(widths, class_count, ANCHORS_PER_CELL, rare="quality")
        shapes = torch.tensor([[1.0, 1.0], [2.0, 0.5], [0.5, 2.0]])
        self.register_buffer("anchors", 3 * torch.tensor(STRIDES)[:, None, None] * shapes)

    def forward(self, maps: Sequence[Tensor]) -> Guesses:
        raw, sizes = self._raw(maps), zip(self.anchors.float(), maps, strict=True)
        spread = (
            wh.T[..., None].expand(2, -1, x.shape[2] * x.shape[3]).flatten(1) for wh, x in sizes
        )
        anchor = torch.cat(list(spread), dim=1)
        shift, growth = (2 * raw.xywh.sigmoid()).chunk(2, dim=1)
        xywh = torch.cat([raw.centre + (shift - 1) * raw.stride, anchor * growth * growth], dim=1)
        return raw._replace(xywh=xywh, anchor=anchor)

    @staticmethod
    def scores(guesses: Guesses) -> Tensor:
        return guesses.quality.sigmoid() * guesses.classes.sigmoid()


class AnchorFreeBranch(_Branch):
    """As in FCOS: each cell gives its distances to the four sides, as stride exp(t)."""

    def __init__(self, widths: Sequence[int], class_count: int) -> None:
        super().__init__(widths, class_count, 1, rare="classes")
        for level in self.levels:
            nn.init.ones_(level.get_parameter("box.bias"))

    def forward(self, maps: Sequence[Tensor]) -> Guesses:
        raw = self._raw(maps)
        reach = raw.xywh.clamp(max=_MAX_LOG_REACH).exp() * raw.stride
        return raw._replace(xywh=from_reach(raw.centre, reach))

    @staticmethod
    def scores(guesses: Guesses) -> Tensor:
        return (guesses.quality.sigmoid() * guesses.classes.sigmoid()).sqrt()


class HybridHead(nn.Module):
    """Both branches' places are listed one after the other, for Weighted-NMS to fuse."""

    def __init__(self, widths: Sequence[int], class_count: int, kind: str) -> None:
        super().__init__()
        self.branches = nn.ModuleDict()
        if kind != "anchor-free-head":
            self.branches["anchored"] = AnchorBranch(widths, class_count)
        if kind != "anchor-head":
            self.branches["free"] = AnchorFreeBranch(widths, class_count)

    def forward(self, maps: Sequence[Tensor]) -> dict[str, Guesses]:
        return {name: branch(maps) for name, branch in self.branches.items()}

    @staticmethod
    def decode(answers: dict[str, Guesses]) -> Tensor:
        scoring = {"anchored": AnchorBranch.scores, "free": AnchorFreeBranch.scores}
        listed = (
            torch.cat([found.xywh, scoring[name](found)], dim=1) for name, found in answers.items()
        )
        return torch.cat(list(listed), dim=2)
