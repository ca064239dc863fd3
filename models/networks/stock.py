"""Stock Ultralytics detection weights, read without running anything that the file holds."""

import os
import tempfile
from pathlib import Path
from typing import Any

import cv2
import platformdirs
import torch
from torch import Tensor, nn

from models.inference.manifest import STOCK_TILE_PX, Manifest


def import_ultralytics() -> None:
    """Imports it with its network use and package installs off, and its thread limits undone."""
    os.environ.update(
        YOLO_OFFLINE="1",
        YOLO_AUTOINSTALL="false",
        YOLO_VERBOSE="false",
        ULTRALYTICS_SAFE_LOAD="1",
        YOLO_CONFIG_DIR=platformdirs.user_cache_dir("alusight", appauthor=False),
    )
    os.environ.setdefault("OMP_NUM_THREADS", str(torch.get_num_threads()))
    threads = cv2.getNumThreads()
    import ultralytics  # noqa: F401

    cv2.setNumThreads(threads)


class StockNetwork(nn.Module):
    """A YOLO model that answers as ours do: every cell, decoded in FP32, with no top-k cap."""

    anchors: Tensor
    strides: Tensor

    def __init__(self, model: nn.Module, tile_px: int) -> None:
        from ultralytics.utils.tal import make_anchors

        super().__init__()
        self.model = model
        self._head_name = f"model.{len(list(model.get_submodule('model').children())) - 1}"
        self._branch = "one2one" if model.end2end else "one2many"
        with torch.no_grad():
            features = self._raw(torch.zeros(1, 3, tile_px, tile_px))["feats"]
        anchors, strides = make_anchors(features, model.stride)
        self.register_buffer("anchors", anchors.T)
        self.register_buffer("strides", strides.T)

    def _raw(self, rgb: Tensor) -> dict[str, Tensor]:
        # The head alone is put in training mode, where it returns its maps undecoded. Its own
        # decoding caches anchors by batch shape, which would pull them from under a CUDA graph.
        self.model.get_submodule(self._head_name).training = True
        maps = self.model(rgb)
        return dict(maps.get(self._branch, maps))

    def forward(self, rgb: Tensor) -> Tensor:
        maps = self._raw(rgb)
        reach = self.model.get_submodule(f"{self._head_name}.dfl")(maps["boxes"]).float()
        before, after = reach.chunk(2, dim=1)
        xywh = torch.cat([self.anchors + (after - before) / 2, before + after], dim=1)
        return torch.cat([xywh * self.strides, maps["scores"].float().sigmoid()], dim=1)


def read_stock(data: bytes) -> tuple[StockNetwork, Manifest]:
    import_ultralytics()
    from ultralytics.nn.modules import Detect
    from ultralytics.nn.tasks import torch_safe_load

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
    manifest = Manifest.untuned("ultralytics", names, tile_px)
    return StockNetwork(yolo.float().eval().fuse(verbose=False), tile_px).eval(), manifest
