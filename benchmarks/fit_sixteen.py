"""Whether each paper's network, and each branch of the Hybrid Head, can learn 16 images by heart.

Exits with 1 unless each reaches a mAP@0.5 of 90 on those images, through the station's own call.
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.trained import trained
from models import load_detector
from models.training.datasets.splits import read_split
from models.training.evaluation import evaluate_frames
from models.training.trainer import Settings

IMAGES, TARGET = 16, 0.9
_MCH_BODY = "yolov12s+multiscale-ghost+sccglu"
NETWORKS = ("yolo-al", "mch-yolov12", f"{_MCH_BODY}+anchor-head", f"{_MCH_BODY}+anchor-free-head")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--arch", nargs="+", default=NETWORKS)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--keep", type=Path, help="a folder for the models")
    options = parser.parse_args()
    data = read_split(options.data, "train")
    data = replace(data, examples=data.examples[:: len(data.examples) // IMAGES][:IMAGES])
    scores = []
    with tempfile.TemporaryDirectory() as folder:
        for arch in options.arch:
            settings = Settings(224, None, options.steps, arch=arch, preset="memorise")
            file = trained(data, settings, options.keep or Path(folder), options.device)
            detector = load_detector(file, options.device)
            frames = (example.load() for example in data.examples)
            scores.append(evaluate_frames(detector, frames, data.names)["map50"])
            print(f"| {arch} | {100 * scores[-1]:.1f} | {detector.device} |", flush=True)
    sys.exit(min(scores) < TARGET)


if __name__ == "__main__":
    main()
