"""Times whole frames beside SAHI and Ultralytics. Exits with 1 if a target is missed."""

import argparse
import multiprocessing
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.pipelines import EXTRAS, PIPELINES, SAHI, STARTER, STOCK, ULTRALYTICS, Setup
from benchmarks.timing import frames_of, times_ms

TARGETS = {
    "cpu": [
        (STARTER, ULTRALYTICS, 3),
        (STARTER, SAHI, 8),
        (STOCK, ULTRALYTICS, 1),
        (STOCK, SAHI, 3),
    ],
    "cuda": [(STOCK, ULTRALYTICS, 3), (STOCK, SAHI, 15)],
}
"""Our pipeline, the peer at its fastest, and the lead that is wanted."""


def time_pipeline(setup: Setup, folder: Path | None, count: int, device: str) -> list[float]:
    """Milliseconds for each frame. Runs in its own process, so no thread settings carry over."""
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the table stands alone on standard output
    frames = frames_of(folder, count)
    with tempfile.TemporaryDirectory() as scratch:
        return times_ms(setup(frames, Path(scratch), device), frames)


def race(folder: Path | None, count: int, device: str, papers: bool = False) -> bool:
    """Prints the table, and returns whether every target is met."""
    print(f"{'Real' if folder else 'Simulated'} frames on {os.cpu_count()} cores\n")
    print("| Pipeline | Median ms | Slowest ms | × the starter model's time |\n|---|---|---|---|")
    median_ms = {}
    for name, setup in (PIPELINES[device] | (EXTRAS if papers else {})).items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            times = process.submit(time_pipeline, setup, folder, count, device).result()
        median = median_ms[name] = np.median(times)
        ratio = median / median_ms[STARTER]
        print(f"| {name} | {median:.0f} | {max(times):.0f} | {ratio:.1f} |", flush=True)
    print()
    met = True
    for ours, peer, target in TARGETS[device]:
        lead = min(ms for name, ms in median_ms.items() if name.startswith(peer)) / median_ms[ours]
        print(f"{ours}: {lead:.2f}× as fast as {peer} at its fastest; the target is {target}×.")
        met &= bool(lead >= target)
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="frames; simulated ones if left out")
    parser.add_argument("--count", type=int, default=37)
    parser.add_argument("--papers", action="store_true", help="add the papers' networks")
    options = parser.parse_args()
    sys.exit(not race(options.folder, options.count, "cpu", options.papers))


if __name__ == "__main__":
    main()
