"""The backbone and neck blocks of MCH-YOLOv12. docs/papers.md states how its gaps were read."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.networks.ultralytics_parts import Conv
from models.networks.yolo_al import SPDConv

_GHOST_KERNELS = (3, 5, 7)
_SQUEEZE = 32
_DIRECTIONS = (  # Sobel's: horizontal, vertical, 45 and 135 degrees
    ((-1, -2, -1), (0, 0, 0), (1, 2, 1)),
    ((-1, 0, 1), (-2, 0, 2), (-1, 0, 1)),
    ((0, 1, 2), (-1, 0, 1), (-2, -1, 0)),
    ((-2, -1, 0), (-1, 0, 1), (0, 1, 2)),
)
_LAPLACIAN = ((-1, -1, -1), (-1, 8, -1), (-1, -1, -1))


class MultiScaleGhost(nn.Module):
    """Y = Concat(Xp, Xg1, Xg2, Xg3): (B, C, H, W) -> (B, C', H/2, W/2).

    Xp = ReLU(BN(Wp X)) has C'/4 channels, and reads all four pixels that it stands for.
    Xgi = ReLU(BN(Wgi Xp)) is depthwise, with kernels of 3, 5 and 7.
    """

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        part = outputs // (1 + len(_GHOST_KERNELS))
        self.primary = SPDConv(inputs, part, nn.ReLU())
        self.ghosts = nn.ModuleList(
            Conv(part, part, k, g=part, act=nn.ReLU()) for k in _GHOST_KERNELS
        )

    def forward(self, x: Tensor) -> Tensor:
        primary = self.primary(x)
        return torch.cat([primary, *(ghost(primary) for ghost in self.ghosts)], dim=1)


class SCCGLU(nn.Module):
    """Y = X G with G = sigmoid(W3 [C; S']), Eq. 2 to 7.

    C = sigmoid(W2 ReLU(W1 [D0; D1; D2; D3])) has one weight for each channel, from the mean
    strength of its edges in four directions.
    S' = S (1 + sigmoid(Laplacian * X)) has one weight for each place.
    """

    directions: Tensor
    laplacian: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self._channels = channels
        directions = torch.tensor(_DIRECTIONS, dtype=torch.float32)[:, None]
        self.register_buffer("directions", directions.repeat(channels, 1, 1, 1), persistent=False)
        laplacian = torch.tensor(_LAPLACIAN, dtype=torch.float32)[None, None] / 3
        self.register_buffer("laplacian", laplacian, persistent=False)
        hidden = max(channels // _SQUEEZE, 8)
        self.w1, self.w2 = nn.Conv2d(4 * channels, hidden, 1), nn.Conv2d(hidden, channels, 1)
        self.spatial = nn.Conv2d(channels, 1, 3, padding=1)
        self.w3 = nn.Conv2d(channels + 1, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        # Signed responses would cancel over the map, so their magnitudes are pooled.
        edges = F.conv2d(x, self.directions, padding=1, groups=self._channels).abs()
        channel = self.w2(self.w1(edges.mean(dim=(2, 3), keepdim=True)).relu()).sigmoid()
        edge_map = F.conv2d(x.mean(dim=1, keepdim=True), self.laplacian, padding=1).sigmoid()
        spatial = self.spatial(x).sigmoid() * (1 + edge_map)
        gate: Tensor = self.w3(torch.cat([channel.expand_as(x), spatial], dim=1)).sigmoid()
        return x * gate
