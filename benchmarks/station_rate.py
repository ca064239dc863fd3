"""The whole station beside its detector alone: Bayer frames in, evidence and database out.

The frames are replayed from memory, so no camera process runs. Exits with 1 if a target is missed.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
import psutil

from app.config import Config, DetectorConfig, ReplayConfig, StorageConfig
from app.inspection.wiring import open_station
from benchmarks.timing import as_bayer, frames_of, times_ms
from camera.pixels import RawImage
from models import load_detector

MIN_SHARE, MAX_MB = 0.9, 1000


def station_rate(
    raws: list[RawImage], profiles: int, per_profile: int, detector: DetectorConfig
) -> tuple[float, float]:
    """Frames a second, and the most MB that its processes held together at any verdict."""
    resident_mb, station_process = [], psutil.Process()
    with tempfile.TemporaryDirectory() as scratch:
        names = Path(scratch, "frames")
        names.mkdir()
        for number in range(profiles * per_profile):
            (names / f"{number:06}.png").touch()
        config = Config(
            detector=detector,
            storage=StorageConfig(data_dir=Path(scratch, "data")),
            replay=ReplayConfig(path=names, frames_per_profile=per_profile),
        )
        from_sensor = mock.patch(
            "camera.replay.read_image", lambda file: raws[int(file.stem) % len(raws)].decode()
        )
        with from_sensor, open_station(config) as station:
            processes = [station_process, *station_process.children(recursive=True)]
            started = time.perf_counter()
            station.run(
                profiles,
                on_result=lambda _: resident_mb.append(
                    sum(process.memory_info().rss for process in processes) / 1e6
                ),
            )
        return profiles * per_profile / (time.perf_counter() - started), max(resident_mb)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="frames; simulated ones if left out")
    parser.add_argument("--profiles", type=int, default=12)
    parser.add_argument("--frames-per-profile", type=int, default=24)
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    raws = [as_bayer(frame) for frame in frames_of(options.folder, 12)]
    chosen = DetectorConfig(model=options.model)
    rate, peak_mb = station_rate(raws, options.profiles, options.frames_per_profile, chosen)
    frames = [raw.decode() for raw in raws]
    alone = 1000 / np.mean(times_ms(load_detector(options.model).detect, frames * 8))
    print(f"Station: {rate:.1f} frames/s. Detector alone: {alone:.1f}.")
    print(f"That is {rate / alone:.0%}, in {peak_mb:.0f} MB.")
    print(f"The targets are {MIN_SHARE:.0%} and {MAX_MB} MB.")
    sys.exit(bool(rate < MIN_SHARE * alone or peak_mb >= MAX_MB))


if __name__ == "__main__":
    main()
