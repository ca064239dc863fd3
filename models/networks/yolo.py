"""Stock Ultralytics architectures, with any of the two papers' changes."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from models.networks.architecture import HEADS, Architecture
from models.networks.area_attention import reorder_attention
from models.networks.hybrid_head import STRIDES, HybridHead
from models.networks.mch import SCCGLU, MultiScaleGhost
from models.networks.network import Network
from models.networks.stock import decode_stock, stock_cells
from models.networks.ultralytics_parts import Conv, DetectionModel, initialize_weights
from models.networks.yolo_al import CPMSCA, C2fUS, ODERepGFPN

_C2F_LAYERS = {"c2f-us": (2, 4), "c2f-us-deep": (6, 8)}
_YOLOV8_PYRAMID = [4, 6, 9]
_STOCK_CLASS_LAYERS = ("cv3.0.2", "cv3.1.2", "cv3.2.2")


class Yolo(Network):
    """Layers keep their stock numbers, so stock weights can be matched to them by name."""

    def __init__(self, architecture: Architecture, class_count: int) -> None:
        super().__init__()
        stock = f"{architecture.family.replace('v12', '12')}{architecture.scale}.yaml"
        model = DetectionModel(stock, nc=class_count, verbose=False)
        *layers, detect = model.model
        backbone_depth, changes = len(model.yaml["backbone"]), architecture.changes
        self._sources: list[int | list[int]] = [layer.f for layer in layers]
        self._outputs: list[int] = detect.f
        widths = [tower[0].conv.in_channels for tower in detect.cv2]
        if "multiscale-ghost" in changes:
            for number, layer in enumerate(layers[:backbone_depth]):
                if isinstance(layer, Conv):
                    layers[number] = MultiScaleGhost(
                        layer.conv.in_channels, layer.conv.out_channels
                    )
        for number in (number for change in changes for number in _C2F_LAYERS.get(change, ())):
            down, c2f = layers[number - 1 : number + 1]
            stage = C2fUS(down.conv.in_channels, c2f.cv2.conv.out_channels, len(c2f.m))
            layers[number - 1 : number + 1] = nn.Identity(), stage
        self.neck: nn.Module = nn.Identity()
        if "ode-repgfpn" in changes:
            layers, self._outputs, self.neck = (
                layers[:backbone_depth],
                _YOLOV8_PYRAMID,
                ODERepGFPN(widths),
            )
        self.layers = nn.ModuleList(layers)
        self.after = nn.ModuleDict()
        if "cpmsca" in changes:
            self.after[str(backbone_depth - 1)] = CPMSCA(widths[-1])
        gated = 3 if "sccglu-all" in changes else int("sccglu" in changes)
        for number, width in list(zip(self._outputs, widths, strict=True))[::-1][:gated]:
            self.after[str(number)] = SCCGLU(width)
        head = architecture.one_of(HEADS)
        self.head: nn.Module = HybridHead(widths, class_count, head) if head else detect
        reorder_attention(self)
        initialize_weights(self)  # batch norm's epsilon and momentum, as in the stock layers

    def cells(self, rgb: Tensor) -> Any:
        maps = self.neck(self._pyramid(rgb))
        return (
            self.head(maps) if isinstance(self.head, HybridHead) else stock_cells(self.head, maps)
        )

    def forward(self, rgb: Tensor) -> Tensor:
        cells = self.cells(rgb)
        return (
            HybridHead.decode(cells)
            if isinstance(self.head, HybridHead)
            else decode_stock(self.head, cells, STRIDES)
        )

    def head_module(self) -> nn.Module:
        return self.head

    def class_layers(self) -> list[nn.Conv2d]:
        return [
            layer
            for name, layer in self.head.named_modules()
            if isinstance(layer, nn.Conv2d)
            and (name.endswith("classes") or name in _STOCK_CLASS_LAYERS)
        ]

    def _pyramid(self, x: Any) -> Sequence[Tensor]:
        outputs: list[Tensor] = []
        for number, (layer, source) in enumerate(zip(self.layers, self._sources, strict=False)):
            x = layer([outputs[i] for i in source] if isinstance(source, list) else x)
            x = self.after[str(number)](x) if str(number) in self.after else x
            outputs.append(x)
        return [outputs[number] for number in self._outputs]
