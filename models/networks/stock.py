"""Stock Ultralytics detection weights, read without running anything that the file holds."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from models.inference.manifest import STOCK_ARCH, STOCK_TILE_PX, Manifest
from models.networks.area_attention import reorder_attention
from models.networks.network import Network, cell_centres, from_reach
from models.networks.ultralytics_parts import Detect, torch_safe_load


def stock_cells(head: Any, maps: Any) -> dict[str, Any]:
    """The head alone is put in training mode, where it returns its maps undecoded.

    Its own decoding caches anchors by batch shape, which would pull them from under a CUDA graph.
    """
    head.training = True
    return dict(head(maps))


def decode_stock(head: Any, cells: dict[str, Any], strides: Sequence[float]) -> Tensor:
    """Every cell, with no top-k cap."""
    centres = [cell_centres(grid) for grid in cells["feats"]]
    scale = torch.cat([torch.full_like(c[0], s) for c, s in zip(centres, strides, strict=True)])
    xywh = from_reach(torch.cat(centres, dim=1), head.dfl(cells["boxes"]).float()) * scale
    return torch.cat([xywh, cells["scores"].float().sigmoid()], dim=1)


class StockNetwork(Network):
    """A YOLO model from a file, which answers as ours do."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self._strides = model.stride.tolist()  # reading a GPU tensor would break a CUDA graph
        self._branch = "one2one" if model.end2end else "one2many"
        reorder_attention(model)

    def head_module(self) -> nn.Module:
        head: nn.Module = self.model.model[-1]
        return head

    def forward(self, rgb: Tensor) -> Tensor:
        self.head_module().training = True  # as in `stock_cells`
        maps = self.model(rgb)
        return decode_stock(self.head_module(), maps.get(self._branch, maps), self._strides)


def read_stock(data: bytes) -> tuple[StockNetwork, Manifest]:
    model, manifest = read_stock_model(data)
    return StockNetwork(model.fuse(verbose=False)).eval(), manifest


def read_stock_model(data: bytes) -> tuple[Any, Manifest]:
    """Ultralytics' own model, with its batch norms still apart."""
    with tempfile.TemporaryDirectory() as folder:
        # Ultralytics rewrites some file names, and tries to download those that it then misses.
        copy = Path(folder, "weights.pt")
        copy.write_bytes(data)
        try:
            checkpoint = torch_safe_load(copy, safe_only=True)[0]
        except Exception as error:  # it raises whatever the unpickler does
            raise ValueError(
                "it is neither an Alusight model nor Ultralytics weights that load safely"
            ) from error
    model = checkpoint.get("ema") or checkpoint.get("model")
    if not isinstance(model, nn.Module) or not isinstance(
        getattr(model, "model", None), nn.Sequential
    ):
        raise ValueError("it holds no Ultralytics model")
    yolo: Any = model
    head = type(yolo.model[-1])
    if head is not Detect and head.__name__ != "v10Detect":
        raise ValueError(f"it is a {head.__name__} model, not a YOLO box detector")
    size = checkpoint.get("train_args", {}).get("imgsz", STOCK_TILE_PX)
    tile_px = -(-max(size if isinstance(size, list) else [size]) // 32) * 32
    names = [str(yolo.names[class_id]) for class_id in range(yolo.model[-1].nc)]
    return yolo.float().eval(), Manifest.untuned(STOCK_ARCH, names, tile_px)
