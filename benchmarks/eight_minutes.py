"""Gives alunet and Ultralytics' own YOLOv8n trainer the same minutes of CPU on NEU-DET.

Exits with 1 if a target is missed. A model already in the folder is only scored.
"""

import argparse
import importlib
import os
import sys
from pathlib import Path

import torch

from benchmarks.neu_det import SIDE_PX, plain_nms
from benchmarks.trained import trained
from models import load_detector
from models.training.datasets.splits import Split, read_split
from models.training.evaluation import evaluate_frames
from models.training.metrics import Ranking
from models.training.trainer import Settings

MINUTES, MIN_LEAD, MIN_MAP50 = 8, 15, 78
_BATCH = 16


def stock_trained(data: dict[str, Split], minutes: float, folder: Path) -> Path:
    """With Ultralytics' defaults, but on all cores, and with no time spent on validation."""
    weights = folder / "yolov8n" / "weights" / "last.pt"
    if weights.exists():
        return weights
    importlib.import_module("models.networks.ultralytics_parts")  # keeps Ultralytics offline
    from ultralytics import YOLO

    model = YOLO("yolov8n.yaml")
    model.add_callback("on_train_start", lambda _: torch.set_num_threads(os.cpu_count() or 1))
    model.train(
        data=_as_yolo_set(data, folder / "data"),
        time=minutes / 60,
        imgsz=SIDE_PX,
        batch=_BATCH,
        nbs=_BATCH,
        device="cpu",
        cache="ram",
        val=False,
        plots=False,
        project=folder.absolute(),
        name="yolov8n",
        exist_ok=True,
    )
    return weights


def _as_yolo_set(data: dict[str, Split], folder: Path) -> str:
    for name, split in data.items():
        images, labels = folder / "images" / name, folder / "labels" / name
        images.mkdir(parents=True, exist_ok=True)
        labels.mkdir(parents=True, exist_ok=True)
        for example in split.examples:
            (images / example.path.name).write_bytes(example.path.read_bytes())
            rows = (f"{int(row[0])} {' '.join(map(str, row[1:]))}\n" for row in example.rows)
            (labels / f"{example.path.stem}.txt").write_text("".join(rows))
    names = list(data["train"].names)
    (folder / "data.yaml").write_text(f"train: images/train\nval: images/val\nnames: {names}\n")
    return str(folder / "data.yaml")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="for the models")
    options = parser.parse_args()
    data = {split: read_split(options.data, split) for split in ("train", "val")}
    settings = Settings(SIDE_PX, MINUTES, None, arch="alunet")
    files = {
        "YOLOv8n, Ultralytics' trainer": stock_trained(data, MINUTES, options.folder),
        "alunet": trained(data["train"], settings, options.folder, "cpu"),
    }
    frames = [example.load() for example in data["val"].examples]
    truth = [frame.labels.as_detections() for frame in frames]
    print("| Network | mAP@0.5 by `evaluate` | With plain NMS |\n|---|---|---|")
    scores = []
    for name, file in files.items():
        detector = load_detector(file, "cpu")
        scores.append(100 * evaluate_frames(detector, frames, data["val"].names)["map50"])
        plain = Ranking([plain_nms(detector, frame) for frame in frames], truth).ap()[0] or 0
        print(f"| {name} | {scores[-1]:.1f} | {100 * plain:.1f} |")
    stock, ours = scores
    print(
        f"\nThe lead is {ours - stock:.1f}. The targets are {MIN_LEAD} and a score of {MIN_MAP50}."
    )
    sys.exit(ours - stock < MIN_LEAD or ours < MIN_MAP50)


if __name__ == "__main__":
    main()
