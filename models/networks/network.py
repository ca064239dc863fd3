"""What training and the back ends expect of a network."""

from typing import Any

import torch
from torch import Tensor, nn


class Network(nn.Module):
    """`forward` takes (B, 3, H, W) RGB in 0..1 to (B, 4 + classes, cells): each box's centre and
    size in pixels, then its scores. Boxes are decoded in FP32 whatever the network's precision.
    """

    def cells(self, rgb: Tensor) -> Any:
        """The undecoded answer, which its loss reads."""
        raise NotImplementedError

    def head_module(self) -> nn.Module:
        """The first module that reads the finished feature maps."""
        raise NotImplementedError

    def class_layers(self) -> list[nn.Conv2d]:
        """The layers whose output channels are the classes, once or once for each anchor."""
        raise NotImplementedError


def as_rgb(bgr: Tensor) -> Tensor:
    """From (B, H, W, 3) 8-bit BGR to what a network takes."""
    return bgr.flip(-1).permute(0, 3, 1, 2) / 255


def cell_centres(grid: Tensor) -> Tensor:
    """For a (B, C, H, W) map: (2, H W) as x and y, in cells."""
    y, x = torch.meshgrid(
        [torch.arange(n, device=grid.device) for n in grid.shape[2:]], indexing="ij"
    )
    return torch.stack([x, y]).flatten(1) + 0.5


def from_reach(centre: Tensor, reach: Tensor) -> Tensor:
    """From (B, 4, cells) distances to the left, top, right and bottom, to centres and sizes."""
    before, after = reach.chunk(2, dim=1)
    return torch.cat([centre + (after - before) / 2, before + after], dim=1)
