"""Trains five networks alike on NEU-DET, and prints their scores on its validation images.

An interrupted run resumes, and a model that is already in the folder is only scored.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torchvision.ops import batched_nms

from benchmarks.trained import in_float, trained
from models import Detections, Detector, load_detector
from models.inference.tiling import plan_tiles
from models.networks.size import describe_architecture
from models.training.datasets.splits import read_split
from models.training.evaluation import evaluate_frames
from models.training.labels import LabelledFrame
from models.training.metrics import Ranking
from models.training.trainer import Settings

SIDE_PX = 224
PUBLISHED = {  # M parameters and GFLOPs, then mAP@0.5 on the paper's own set and on NEU-DET
    "yolov8n": "3.0, 8.1 | 79.3, -",
    "yolo-al": "3.4, 7.9 | 81.5, -",
    "yolov12s": "11.1, 19.6 | 91.5, 87.9",
    "mch-yolov12": "7.0, 17.1 | 95.0, 89.2",
    "alunet": "- | -",
}
_NMS_IOU, _NMS_FLOOR, _NMS_BOXES = 0.7, 0.001, 300


def plain_nms(detector: Detector, frame: LabelledFrame) -> Detections:
    """As detectors are usually scored: the resized image alone, with ordinary NMS."""
    plan = plan_tiles((frame.image.shape[1], frame.image.shape[0]), SIDE_PX)
    cells = detector.backend.run(frame.image, plan, _NMS_FLOOR)[-1]
    cells = replace(
        cells, xyxy=(cells.xyxy / plan.whole_scale).clip(0, plan.frame_wh * 2).astype(np.float32)
    )
    columns = map(torch.from_numpy, (cells.xyxy, cells.score, cells.class_id))
    return cells[batched_nms(*columns, _NMS_IOU)[:_NMS_BOXES].numpy()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="for the models and their checkpoints")
    parser.add_argument("--arch", nargs="+", default=list(PUBLISHED), help="as for an ablation")
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    train, val = (read_split(options.data, split) for split in ("train", "val"))
    frames = [example.load() for example in val.examples]
    truth = [frame.labels.as_detections() for frame in frames]
    print(
        "| Network | M parameters, GFLOPs | mAP@0.5, @0.5:0.95 | With plain NMS | As it runs "
        "| Paper's size | Paper's mAP@0.5: own set, NEU-DET |\n" + "|---" * 7 + "|"
    )
    for arch in options.arch:
        settings = Settings(SIDE_PX, None, options.epochs, options.seed, arch=arch)
        file = trained(train, settings, options.folder, options.device)
        exact, fast = in_float(file), load_detector(file, options.device)
        figures, as_run = (evaluate_frames(d, frames, val.names) for d in (exact, fast))
        plain = Ranking([plain_nms(exact, frame) for frame in frames], truth).ap()
        size = describe_architecture(arch)
        cells = [
            arch,
            f"{size['parameters'] / 1e6:.2f}, {size['gflops']:.1f}",
            f"{100 * figures['map50']:.1f}, {100 * figures['map50_95']:.1f}",
            ", ".join(f"{100 * (share or 0):.1f}" for share in plain),
            f"{100 * as_run['map50']:.1f} in {fast.device.split()[-1]}",
            PUBLISHED.get(arch, "- | -"),
        ]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
