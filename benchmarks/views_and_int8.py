"""What tiles add to the whole-frame view, by the size of defect, and what INT8 costs.

Exits with 1 if INT8 costs more than its targets.
"""

import argparse
import itertools
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from app.simulated_labels import simulation_for
from benchmarks.trained import in_float
from camera.simulation.line import SimulatedLine
from models import Detections, Detector, boxes, load_detector
from models.inference.loading import STARTER_MODEL
from models.inference.manifest import Views
from models.training.datasets.splits import read_split
from models.training.evaluation import evaluate_frames
from models.training.labels import LabelledFrame
from models.training.metrics import tally

MAX_MAP_COST, MAX_FOUND_COST = 1.0, 2.0
_LONG_SIDES_PX = (0, 16, 32, 96, 320, np.inf)
_SIMULATED_FRAMES, _SIMULATED_DEFECTS, _SIMULATED_SEED = 60, 10, 2025


def compare_views(detector: Detector, frames: Iterable[LabelledFrame]) -> None:
    """The whole view alone keeps the model's thresholds, and is trusted for boxes of any size."""
    thresholds, truth, tiled, whole = detector.thresholds(), [], [], []
    for frame in frames:
        seen = detector.sight(frame.image, float(thresholds.min()))
        no_tiles = replace(seen, tiles=[Detections.of()] * len(seen.tiles))
        truth.append(frame.labels.as_detections())
        tiled.append(seen.defects(detector.manifest.views, thresholds))
        whole.append(no_tiles.defects(Views(whole_from=0), thresholds))
    print("| Long side, px | Labelled | Found with tiles | Whole frame only |\n|---|---|---|---|")
    for low, high in itertools.pairwise(_LONG_SIDES_PX):
        sides = (boxes.long_side(labels.xyxy) for labels in truth)
        sized = [t[(s >= low) & (s < high)] for t, s in zip(truth, sides, strict=True)]
        counts = [tally(found, sized) for found in (tiled, whole)]
        if counts[0].labelled:
            cells = " | ".join(f"{count.found_rate:.0%}" for count in counts)
            print(f"| {low} to {high} | {counts[0].labelled} | {cells} |")
    marks = " | ".join(f"{tally(f, truth).false_marks_per_frame:.2f}" for f in (tiled, whole))
    print(f"| False marks a frame | | {marks} |\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, default=STARTER_MODEL)
    options = parser.parse_args()
    val, detector = read_split(options.data, "val"), load_detector(options.model, "cpu")
    frames = [example.load() for example in val.examples]
    print("Real frames\n")
    compare_views(detector, frames)
    print("Simulated frames\n")
    simulation, rng = simulation_for(detector.names, 0), np.random.default_rng(_SIMULATED_SEED)
    rendered = simulation.frames(rng, _SIMULATED_FRAMES, _SIMULATED_DEFECTS)
    shown = (
        LabelledFrame(f.image, f.labels.within((0, 0, *SimulatedLine.frame_wh))) for f in rendered
    )
    compare_views(detector, shown)
    points = []
    for each in (in_float(options.model), detector):
        figures = evaluate_frames(each, frames, val.names)
        points.append(100 * np.array([figures["map50"], figures["found_rate"]]))
        print(f"{each.device}: mAP@0.5 {points[-1][0]:.1f}, found rate {points[-1][1]:.1f}")
    sys.exit(bool((points[0] - points[1] > (MAX_MAP_COST, MAX_FOUND_COST)).any()))


if __name__ == "__main__":
    main()
