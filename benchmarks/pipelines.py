"""Alusight and its peers, each as a function from pixels in memory to a frame's boxes.

The peers have untrained weights, so they find nothing and pay nothing for merging.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from camera.images import Image, encode_jpeg
from models import Detector, load_detector
from models.inference.loading import STARTER_MODEL, load_network
from models.inference.manifest import Manifest
from models.inference.tiling import plan_tiles
from models.inference.views import draw_pass
from models.networks.architecture import Architecture
from models.training.datasets.example import Example

Inspect = Callable[[Image], object]
Setup = Callable[[Sequence[Image], Path, str], Inspect]
"""From the frames, a scratch folder and the device."""

TILE_PX = 640
_CLASSES = 6
_CALIBRATION_FRAMES = 3


def alusight(frames: Sequence[Image], scratch: Path, device: str) -> Inspect:
    detector = load_detector(device=device)
    print(detector.device, flush=True)
    return detector.detect


def alusight_with_yolov8n(frames: Sequence[Image], scratch: Path, device: str) -> Inspect:
    """On the CPU, through `alusight model export --calibrate`."""
    file = _untrained("yolov8n", scratch)
    if device == "cpu":
        from models.training.calibrating import calibrated

        model = calibrated(file, _examples(frames, scratch))
        model.write(file := scratch / "stock.alusight")
    detector = load_detector(file, device)
    print(detector.device, flush=True)
    return detector.detect


def alusight_in_int8(arch: str, frames: Sequence[Image], scratch: Path, device: str) -> Inspect:
    from models.inference.conversion import to_graph
    from models.inference.cpu import CpuBackend
    from models.training.quantising import quantise

    network = Architecture.named(arch).build(_CLASSES).eval()
    graph = quantise(to_graph(network, TILE_PX), _views(frames[0]), network)
    manifest = Manifest.untuned(arch, list(map(str, range(_CLASSES))), TILE_PX)
    return Detector(manifest, CpuBackend(graph, "INT8")).detect


def alusight_with_shared_tiles(frames: Sequence[Image], scratch: Path, device: str) -> Inspect:
    from models.inference.conversion import to_graph
    from models.inference.cpu import CpuBackend
    from models.training.quantising import quantise

    network, manifest = load_network(STARTER_MODEL)
    assert network is not None
    graph = quantise(to_graph(network, TILE_PX, any_size=True), _views(frames[0]), network)
    return Detector(replace(manifest, shared_tiles=True), CpuBackend(graph, "INT8")).detect


def sahi(frames: Sequence[Image], scratch: Path, device: str) -> Inspect:
    weights = _untrained("yolov8n", scratch)
    from sahi import AutoDetectionModel
    from sahi.predict import get_sliced_prediction

    model = AutoDetectionModel.from_pretrained(
        model_type="ultralytics", model_path=str(weights), confidence_threshold=0.25, device=device
    )
    # Its default overlap of a fifth cuts 2560 x 1920 into the same 20 tiles, plus the whole frame.
    size = {"slice_height": TILE_PX, "slice_width": TILE_PX}
    return _on_all_cores(
        lambda frame: get_sliced_prediction(frame, model, verbose=0, **size), frames
    )


def ultralytics_int8(
    architecture: str, batched: bool, frames: Sequence[Image], scratch: Path, device: str
) -> Inspect:
    weights = _untrained(architecture, scratch)
    from ultralytics import YOLO

    batch = len(_views(frames[0])) if batched else 1
    data = _calibration_set(frames[:_CALIBRATION_FRAMES], scratch)
    exported = YOLO(weights).export(format="openvino", quantize=8, data=data, batch=batch)
    predict = partial(YOLO(exported, task="detect").predict, batch=batch, verbose=False)
    if batched:
        return _on_all_cores(lambda frame: predict(_views(frame)), frames)
    return _on_all_cores(lambda frame: [predict(view) for view in _views(frame)], frames)


def ultralytics_fp16(frames: Sequence[Image], scratch: Path, device: str) -> Inspect:
    weights = _untrained("yolov8n", scratch)
    from ultralytics import YOLO

    predict = partial(YOLO(weights).predict, quantize=16, device=device, verbose=False)
    return _on_all_cores(lambda frame: predict(_views(frame)), frames)


STARTER, STOCK = "Alusight, starter model", "Alusight, stock YOLOv8n weights"
SAHI, ULTRALYTICS = "SAHI", "Ultralytics"
_EVERYWHERE: dict[str, Setup] = {
    STARTER: alusight,
    STOCK: alusight_with_yolov8n,
    f"{SAHI}, YOLOv8n, PyTorch": sahi,
}
PIPELINES: dict[str, dict[str, Setup]] = {
    "cpu": _EVERYWHERE
    | {f"{STARTER}, with shared tiles": alusight_with_shared_tiles}
    | {
        f"{ULTRALYTICS} OpenVINO INT8, {name}, {way}": partial(
            ultralytics_int8, name.lower(), batched
        )
        for name in ("YOLOv8n", "YOLO26n")
        for way, batched in (("tile by tile", False), ("one batch", True))
    },
    "cuda": _EVERYWHERE | {f"{ULTRALYTICS} FP16, YOLOv8n, one batch": ultralytics_fp16},
}
EXTRAS: dict[str, Setup] = {
    f"Alusight, {name}": partial(alusight_in_int8, name) for name in ("YOLO-AL", "MCH-YOLOv12")
}


def _views(frame: Image) -> list[Image]:
    plan = plan_tiles((frame.shape[1], frame.shape[0]), TILE_PX)
    return [draw_pass(frame, plan, one) for one in plan.passes]


def _untrained(architecture: str, scratch: Path) -> Path:
    import torch

    from models.networks.ultralytics_parts import DetectionModel

    torch.manual_seed(0)
    model = DetectionModel(f"{architecture}.yaml", nc=_CLASSES, verbose=False)
    torch.save({"model": model, "train_args": {"imgsz": TILE_PX}}, scratch / "weights.pt")
    return scratch / "weights.pt"


def _examples(frames: Sequence[Image], scratch: Path) -> list[Example]:
    files = [scratch / f"{number}.jpg" for number in range(len(frames))]
    for file, frame in zip(files, frames, strict=True):
        file.write_bytes(encode_jpeg(frame))
    return [Example(file, np.zeros((0, 5))) for file in files]


def _calibration_set(frames: Sequence[Image], scratch: Path) -> str:
    (scratch / "images").mkdir()
    for number, view in enumerate(view for frame in frames for view in _views(frame)):
        (scratch / "images" / f"{number}.jpg").write_bytes(encode_jpeg(view))
    (scratch / "data.yaml").write_text(f"train: images\nval: images\nnc: {_CLASSES}\n")
    return str(scratch / "data.yaml")


def _on_all_cores(inspect: Inspect, frames: Sequence[Image]) -> Inspect:
    """Ultralytics leaves a core idle from its first prediction on; this gives it back."""
    import torch

    inspect(frames[0])
    torch.set_num_threads(os.cpu_count() or 1)
    cv2.setNumThreads(os.cpu_count() or 1)
    return inspect
