"""Times whole frames beside SAHI and Ultralytics. Exits with 1 if the target is missed."""

import argparse
import multiprocessing
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.pipelines import OURS, PEERS, Setup
from camera.images import list_images, read_image
from camera.simulation.line import SimulatedLine

TARGET = 2.0
_WARM_UP_FRAMES = 3


def time_pipeline(setup: Setup, folder: Path | None, count: int, device: str) -> list[float]:
    """Milliseconds for each frame. Runs in its own process, so no thread settings carry over."""
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the table stands alone on standard output
    if folder:
        frames = [read_image(file) for file in list_images(folder)[:count]]
    else:
        frames = [SimulatedLine().profile(number).frame(1) for number in range(count)]
    with tempfile.TemporaryDirectory() as scratch:
        inspect = setup(frames, Path(scratch), device)
        times_ms = []
        for frame in frames[:_WARM_UP_FRAMES] + frames:
            started = time.perf_counter()
            inspect(frame)
            times_ms.append(1000 * (time.perf_counter() - started))
    return times_ms[-len(frames) :]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="frames; simulated ones if left out")
    parser.add_argument("--count", type=int, default=37)
    parser.add_argument("--device", choices=PEERS, default="cpu")
    options = parser.parse_args()
    peers, times_ms = PEERS[options.device], {}
    for name, setup in (OURS | peers).items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            job = process.submit(
                time_pipeline, setup, options.folder, options.count, options.device
            )
            times_ms[name] = job.result()
    ours_ms = np.median(times_ms[next(iter(OURS))])
    print(f"{'Real' if options.folder else 'Simulated'} frames on {os.cpu_count()} cores\n")
    print("| Pipeline | Median ms | Slowest ms | × the starter model's time |\n|---|---|---|---|")
    for name, times in times_ms.items():
        median = np.median(times)
        print(f"| {name} | {median:.0f} | {max(times):.0f} | {median / ours_ms:.1f} |")
    lead = min(np.median(times_ms[name]) for name in peers) / ours_ms
    print(f"\n{lead:.1f}× as fast as the fastest peer; the target is {TARGET:g}×.")
    sys.exit(0 if lead >= TARGET else 1)


if __name__ == "__main__":
    main()
