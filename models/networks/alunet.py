"""alunet: a pretrained MobileNetV4 under a thin, dense head."""

import math
from pathlib import Path

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.inference.tiling import CELL_PX
from models.networks.network import Network, cell_centres

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
STRIDE = CELL_PX
REACH_UNIT_PX = 16
_MAX_LOG_REACH = 4.5
_EDGE_FILTER_SUM, _EDGE_GAIN = 0.2, 3.0


def _conv(inputs: int, outputs: int, kernel: int = 1, groups: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def _separable(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(_conv(inputs, inputs, 3, groups=inputs), _conv(inputs, outputs))


@torch.no_grad()
def _adapt_stem(backbone: nn.Module) -> None:
    """ImageNet's scaling goes into the stem, so that 8-bit pixels feed it directly.

    Its edge filters are turned up, since a defect has far less contrast than a photograph's edges.
    """
    mean, deviation = (
        torch.tensor(values).view(1, 3, 1, 1)
        for values in (timm.data.IMAGENET_DEFAULT_MEAN, timm.data.IMAGENET_DEFAULT_STD)
    )
    filters = backbone.get_parameter("conv_stem.weight").div_(deviation)
    backbone.get_buffer("bn1.running_mean").add_((filters * mean).sum(dim=(1, 2, 3)))
    ignores_brightness = filters.sum(dim=(1, 2, 3)).abs() < _EDGE_FILTER_SUM
    backbone.get_parameter("bn1.weight")[ignores_brightness] *= _EDGE_GAIN


class AluNet(Network):
    """Convolutions, additions and ReLU only, all of which run in INT8.

    Every 8 x 8 cell gives a score per class and the reach from its centre to the four sides of
    the defect that it lies on:  reach_px = 16 (exp(r) - 1).  A reach can be negative, because a
    speck may be smaller than a cell and miss its centre.
    """

    def __init__(self, class_count: int, pretrained: bool | Path = False) -> None:
        """`pretrained` downloads ImageNet's weights, or reads them from a file."""
        super().__init__()
        source = {"file": str(pretrained)} if isinstance(pretrained, Path) else None
        backbone = timm.create_model(BACKBONE, bool(pretrained), pretrained_cfg_overlay=source)
        blocks = backbone.get_submodule("blocks")
        assert isinstance(blocks, nn.Sequential)
        self.backbone = nn.ModuleList(
            [
                nn.Sequential(*map(backbone.get_submodule, ("conv_stem", "bn1")), *blocks[:2]),
                blocks[2],
                blocks[3],
            ]
        )
        if pretrained:
            _adapt_stem(backbone)
        self.from_32, self.from_16, self.from_8 = _conv(128, 96), _conv(96, 96), _conv(64, 48)
        self.mix_16 = nn.Sequential(_separable(96, 96), _separable(96, 48))
        self.mix_8 = nn.Sequential(_separable(48, 48), _separable(48, 48))
        self.logits = nn.Conv2d(48, class_count, 1)
        self.log_reach = nn.Conv2d(48, 4, 1)
        nn.init.constant_(self.get_parameter("logits.bias"), -math.log(200))
        nn.init.constant_(self.get_parameter("log_reach.bias"), 1.5)

    def unbranched_chains(self) -> list[nn.Module]:
        """The stretches in which each layer's output is read by the next layer alone."""
        blocks = [block for stage in self.backbone[1:] for block in stage.children()]
        return [self.backbone[0], *blocks, self.mix_16, self.mix_8]

    def first_layers(self) -> nn.Module:
        """Those at strides 2 and 4. With 1% of the weights they take half of a training step."""
        first = self.backbone[0]
        assert isinstance(first, nn.Sequential)
        return first[:3]

    def head_module(self) -> nn.Module:
        return self.logits

    def class_layers(self) -> list[nn.Conv2d]:
        return [self.logits]

    def cells(self, rgb: Tensor) -> tuple[Tensor, Tensor]:
        """(B, 3, H, W) to class logits (B, classes, H/8, W/8) and log reach (B, 4, H/8, W/8)."""
        at_8 = self.backbone[0](rgb)  # 64 channels
        at_16 = self.backbone[1](at_8)  # 96
        at_32 = self.backbone[2](at_16)  # 128
        x = self.mix_16(self.from_16(at_16) + F.interpolate(self.from_32(at_32), scale_factor=2.0))
        x = self.mix_8(self.from_8(at_8) + F.interpolate(x, scale_factor=2.0))
        return self.logits(x), self.log_reach(x)

    def forward(self, rgb: Tensor) -> Tensor:
        """(B, 3, H, W) to (B, 4 + classes, cells): box centre and size in pixels, then scores."""
        logits, log_reach = self.cells(rgb)
        centre = cell_centres(logits) * STRIDE
        reach = (log_reach.float().flatten(2).clamp(max=_MAX_LOG_REACH).exp() - 1) * REACH_UNIT_PX
        before, after = reach.chunk(2, dim=1)
        size = (before + after).clamp(min=2)
        scores = logits.float().flatten(2).sigmoid()
        return torch.cat([centre + (after - before) / 2, size, scores], dim=1)
