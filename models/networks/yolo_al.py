"""The blocks of YOLO-AL. docs/papers.md states how the paper's gaps were read."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.networks.ultralytics_parts import Conv

_EXPANSION = 4
_STRIP_LENGTHS = (7, 11, 21)
_KERNELS, _ATTENTION_SHARE, _LEAST_ATTENTION = 2, 1 / 16, 8


class SPDConv(nn.Module):
    """X (S, S, C1) -> X' (S/2, S/2, 4 C1) -> X'' (S/2, S/2, C2), Eq. 1 and 2.

    A 1 x 1 convolution of the four sub-maps is the same sum as a 2 x 2 convolution at stride 2,
    which is how it is computed, without the copy.
    """

    def __init__(self, inputs: int, outputs: int, activation: nn.Module | bool = True) -> None:
        super().__init__()
        self.conv = Conv(inputs, outputs, 2, 2, p=0, act=activation)

    def forward(self, x: Tensor) -> Tensor:
        halved: Tensor = self.conv(x)
        return halved


class UIB(nn.Module):
    """MobileNetV4's universal inverted bottleneck, with both of its optional depthwise layers."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        wide = channels * _EXPANSION
        self.layers = nn.Sequential(
            Conv(channels, channels, 3, g=channels, act=False),
            Conv(channels, wide),
            Conv(wide, wide, 3, g=wide),
            Conv(wide, channels, act=False),
        )

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.layers(x)
        return x + change


class C2fUS(nn.Module):
    """A C2f of UIBs whose first convolution is an SPD-Conv: (B, C1, H, W) -> (B, C2, H/2, W/2)."""

    def __init__(self, inputs: int, outputs: int, depth: int) -> None:
        super().__init__()
        half = outputs // 2
        self.spd = SPDConv(inputs, outputs)
        self.blocks = nn.ModuleList(UIB(half) for _ in range(depth))
        self.fuse = Conv((2 + depth) * half, outputs)

    def forward(self, x: Tensor) -> Tensor:
        parts = list(self.spd(x).chunk(2, dim=1))
        for block in self.blocks:
            parts.append(block(parts[-1]))
        fused: Tensor = self.fuse(torch.cat(parts, dim=1))
        return fused


class MultiScaleStrips(nn.Module):
    """Conv1x1(sum_i Scale_i(DWConv(X))), where Scale_0 is the identity and the rest are strips."""

    def __init__(self, channels: int) -> None:
        super().__init__()

        def depthwise(height: int, width: int) -> nn.Conv2d:
            return nn.Conv2d(
                channels, channels, (height, width), 1, (height // 2, width // 2), groups=channels
            )

        self.local = depthwise(5, 5)
        self.strips = nn.ModuleList(
            nn.Sequential(depthwise(1, k), depthwise(k, 1)) for k in _STRIP_LENGTHS
        )
        self.mix = nn.Conv2d(channels, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        local = self.local(x)
        mixed: Tensor = self.mix(sum((strip(local) for strip in self.strips), local))
        return mixed


class CPMSCA(nn.Module):
    """Mid = sigmoid(First(X)) X (Eq. 3 and 4), and Out = Second(Mid) Mid (Eq. 5 and its prose)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first, self.second = MultiScaleStrips(channels), MultiScaleStrips(channels)
        # It starts by letting Mid through, so that stock weights around it keep their use.
        nn.init.ones_(self.get_parameter("second.mix.bias"))

    def forward(self, x: Tensor) -> Tensor:
        mid: Tensor = self.first(x).sigmoid() * x
        attention: Tensor = self.second(mid)
        return attention * mid


class ODConv(nn.Module):
    """y = x * sum_i (a_wi a_f a_c a_s W_i), Eq. 6, followed by batch norm.

    Each image has a kernel of its own. For a batch it is applied as a matrix product, which exports
    at any batch size, where a grouped convolution would fix it. One image takes a plain
    convolution, which spares the CPU graph nine copies of the map.
    """

    def __init__(self, inputs: int, outputs: int, kernel: int) -> None:
        super().__init__()
        self._kernel = kernel
        taps, hidden = kernel * kernel, max(int(inputs * _ATTENTION_SHARE), _LEAST_ATTENTION)
        self._sizes = [_KERNELS, taps, inputs, outputs]
        self.weight = nn.Parameter(torch.empty(_KERNELS, taps, inputs, outputs))
        nn.init.uniform_(self.weight, -((taps * inputs) ** -0.5), (taps * inputs) ** -0.5)
        self.attend = nn.Sequential(
            nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, sum(self._sizes))
        )
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        _, taps, inputs, outputs = self._sizes
        height, width, reach = x.shape[2], x.shape[3], self._kernel // 2
        which, tap, channel, filters = self.attend(x.mean(dim=(2, 3))).split(self._sizes, dim=1)
        kernel = (which.softmax(dim=1) @ self.weight.flatten(1)).reshape(-1, taps, inputs, outputs)
        gains = (tap.sigmoid()[:, :, None] * channel.sigmoid()[:, None]).unsqueeze(3)
        kernel = kernel * gains * filters.sigmoid()[:, None, None]
        if len(x) == 1:
            bank = kernel[0].permute(2, 1, 0).reshape(outputs, inputs, self._kernel, self._kernel)
            alone: Tensor = self.norm(F.conv2d(x, bank, padding=reach))
            return alone
        pixels = F.pad(x, [reach] * 4).permute(0, 2, 3, 1)
        shifts = [(y, z) for y in range(self._kernel) for z in range(self._kernel)]
        patches = torch.cat([pixels[:, y : y + height, z : z + width] for y, z in shifts], dim=3)
        y = patches.flatten(1, 2) @ kernel.flatten(1, 2)  # (B, H W, taps C1) x (B, taps C1, C2)
        normed: Tensor = self.norm(y.reshape(-1, height, width, outputs).permute(0, 3, 1, 2))
        return normed


class ODRep(nn.Module):
    """A Rep block whose 3 x 3 and 1 x 1 branches are ODConvs. They cannot be folded into one."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.wide, self.point = ODConv(inputs, outputs, 3), ODConv(inputs, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        both: Tensor = self.wide(x) + self.point(x)
        return F.silu(both)


class ODCSP(nn.Module):
    """DAMO-YOLO's CSPStage, with ODRep and ODConv in the residual block of one half."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        half = outputs // 2
        self.halves = Conv(inputs, outputs)
        self.block = nn.Sequential(ODRep(half, half // 2), ODConv(half // 2, half, 3), nn.SiLU())
        self.fuse = Conv(outputs, outputs)

    def forward(self, *maps: Tensor) -> Tensor:
        kept, worked = self.halves(torch.cat(maps, dim=1)).chunk(2, dim=1)
        fused: Tensor = self.fuse(torch.cat([kept, worked + self.block(worked)], dim=1))
        return fused


class ODERepGFPN(nn.Module):
    """Efficient-RepGFPN of ODCSP stages. The maps at strides 8, 16 and 32 keep their widths."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        c3, c4, c5 = widths
        self.down_p3, self.down_out3 = Conv(c3, c3, 3, 2), Conv(c3, c3, 3, 2)
        self.down_p4, self.down_b, self.down_out4 = (Conv(c4, c4, 3, 2) for _ in range(3))
        self.a, self.b = ODCSP(c5 + c4, c4), ODCSP(c4 + c3 + c4, c4)
        self.out3, self.out4, self.out5 = ODCSP(c3 + c4, c3), ODCSP(c4 + c3, c4), ODCSP(3 * c4, c5)

    def forward(self, maps: Sequence[Tensor]) -> list[Tensor]:
        p3, p4, p5 = maps
        a = self.a(p5, self.down_p4(p4))
        b = self.b(p4, self.down_p3(p3), F.interpolate(a, scale_factor=2.0))
        out3 = self.out3(p3, F.interpolate(b, scale_factor=2.0))
        out4 = self.out4(b, self.down_out3(out3))
        return [out3, out4, self.out5(a, self.down_b(b), self.down_out4(out4))]
