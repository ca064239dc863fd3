"""Runs the whole station on simulated profiles, half of them clean, and checks every verdict.

Exits with 1 if over 1% of defective profiles pass, or over 2% of clean ones do not.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from app.config import Config, DetectorConfig, SimulationConfig, StorageConfig
from app.inspection.wiring import open_station
from app.store.filter import Filter
from app.store.log import Record, read_log
from camera.simulation.line import SimulatedLine
from models import Detections
from models.training.metrics import tally

MAX_ESCAPES, MAX_FALSE_REJECTS = 0.01, 0.02


def inspect_line(line: SimulatedLine, count: int, model: Path | None) -> list[Record]:
    with tempfile.TemporaryDirectory() as folder:
        config = Config(
            detector=DetectorConfig(model=model),
            storage=StorageConfig(data_dir=Path(folder)),
            simulation=SimulationConfig(seed=line.seed, defective_share=line.defective_share),
        )
        with open_station(config) as station:
            started = time.perf_counter()
            station.run(count)
            rate = count * line.frames_per_profile / (time.perf_counter() - started)
        print(f"{rate:.1f} frames/s, rendering included, on {station.state.setup.detector.device}")
        with read_log(Path(folder), Filter()) as records:
            return list(records)


def _boxes(xyxy: Sequence[Sequence[float]]) -> Detections:
    return Detections.of(xyxy, [1] * len(xyxy), [0] * len(xyxy))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profiles", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    half = options.profiles // 2
    defective_line = SimulatedLine(options.seed, defective_share=1)
    defective = inspect_line(defective_line, half, options.model)
    clean = inspect_line(SimulatedLine(options.seed + 1, defective_share=0), half, options.model)
    escapes = [record["part_id"] for record in defective if record["verdict"] == "pass"]
    false_rejects = [record["part_id"] for record in clean if record["verdict"] != "pass"]
    counted = tally(
        [_boxes([defect["xyxy"] for defect in record["defects"]]) for record in defective],
        [
            _boxes([known.xyxy for known in defective_line.profile(n + 1).defects])
            for n in range(half)
        ],
    )
    print(f"Defective profiles passed: {len(escapes)} of {half}", *escapes)
    print(f"Clean profiles not passed: {len(false_rejects)} of {half}", *false_rejects)
    print(f"Known defects found: {counted.found} of {counted.labelled}")
    print(f"Records per found defect: {counted.detections_per_found or 0:.2f}")
    print(f"False marks on defective profiles: {counted.false_marks}")
    sys.exit(len(escapes) > MAX_ESCAPES * half or len(false_rejects) > MAX_FALSE_REJECTS * half)


if __name__ == "__main__":
    main()
