"""Tests the CUDA path, then measures it against every GPU target. Exits with 1 if any fails.

The rate and the 99th percentile are targets for an H100.
"""

import argparse
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from app.config import StorageConfig
from benchmarks.timing import as_bayer, frames_of, times_ms
from benchmarks.whole_frames import race
from camera.images import Image
from camera.pixels import RawImage
from models import Detections, Detector, load_detector
from models.errors import ModelError
from models.inference.backend import Backend
from models.inference.tiling import TilePlan

MIN_RATE, MAX_P99_MS, CAMERAS = 250, 8.0, 4
_TESTS = Path(__file__).parents[1] / "tests" / "models" / "test_cuda.py"


class _Remembered:
    """Answers each frame again at no cost, which leaves only the merge to be timed."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self.description = backend, backend.description
        self._answers: dict[int, list[Detections]] = {}

    def run(self, image: Image, plan: TilePlan, floor: float) -> list[Detections]:
        if id(image) not in self._answers:
            self._answers[id(image)] = self._backend.run(image, plan, floor)
        return self._answers[id(image)]


def keeps_up(detector: Detector, frames: list[Image], rounds: int) -> bool:
    times = times_ms(detector.detect, frames * rounds)
    rate, p99_ms = 1000 / np.mean(times), np.percentile(times, 99)
    print(f"{detector.device}: {rate:.0f} frames/s (target {MIN_RATE}), upload included")
    print(f"99th percentile: {p99_ms:.1f} ms (target {MAX_P99_MS:g})")

    merger, floor = (
        Detector(detector.manifest, _Remembered(detector.backend)),
        StorageConfig().log_floor,
    )
    merges = times_ms(lambda frame: merger.detect(frame, floor=floor), frames * 2)[len(frames) :]
    merge_share = np.mean(merges) / np.mean(times)
    print(
        f"Merging, traces included: {np.mean(merges):.1f} ms, {merge_share:.0%} of a frame's time"
    )

    raws = [as_bayer(frame) for frame in frames] * rounds
    with ThreadPoolExecutor(CAMERAS) as cameras:
        started = time.perf_counter()
        decoded = sum(1 for _ in cameras.map(lambda raw: len(RawImage.decode(raw)), raws))
        decode_rate = decoded / (time.perf_counter() - started)
    print(f"Demosaicing for {CAMERAS} cameras: {decode_rate:.0f} frames/s")
    return bool(
        rate >= MIN_RATE and p99_ms < MAX_P99_MS and merge_share < 0.5 and decode_rate > rate
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="frames; simulated ones if left out")
    parser.add_argument("--count", type=int, default=37)
    parser.add_argument("--rounds", type=int, default=30)
    options = parser.parse_args()
    try:
        detector = load_detector(device="cuda")
    except ModelError as error:
        sys.exit(f"Nothing was measured: {error}.")
    tested = subprocess.run([sys.executable, "-m", "pytest", "-q", _TESTS]).returncode == 0
    fast = keeps_up(detector, frames_of(options.folder, options.count), options.rounds)
    ahead = race(options.folder, options.count, "cuda")
    sys.exit(not (tested and fast and ahead))


if __name__ == "__main__":
    main()
