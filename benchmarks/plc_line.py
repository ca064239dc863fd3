"""Two simulated cameras under the PLC simulator, with the starter model and a real database.

Exits with 1 unless every part gets one result, in order and as recorded, and 99% of results are in
the registers within 25 ms of their last frame's detections.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import psutil

from app.config import Config, load_config
from app.inspection.detector_process import DetectorProcess
from app.inspection.supply import simulated_view
from app.inspection.wiring import open_station
from app.plc.handshake import Handshake
from app.store.filter import Filter
from app.store.log import Record, read_log

TARGET_MS = 25
TRIAL = Path(__file__).parents[1] / "docs" / "trial-line.toml"


@contextmanager
def _after(owner: type, method: str, then: Callable[[], None]) -> Iterator[None]:
    original = getattr(owner, method)

    def wrapped(*arguments: Any) -> Any:
        result = original(*arguments)
        then()
        return result

    with mock.patch.object(owner, method, wrapped):
        yield


def run_line(config: Config, plc_arguments: list[str]) -> tuple[list[Record], list[float]]:
    """What the PLC read, and each result's milliseconds from the last detections."""
    detected_at, latencies_ms, megabytes = [0.0], [], []

    def on_detections() -> None:
        detected_at[0] = time.perf_counter()
        megabytes.append(psutil.Process().memory_info().rss / 1e6)

    def on_result() -> None:
        latencies_ms.append(1000 * (time.perf_counter() - detected_at[0]))

    plc = [sys.executable, "-m", "app", "simulate-plc", "--json", f"--port={config.plc.port}"]
    with (
        _after(DetectorProcess, "inspect", on_detections),
        _after(Handshake, "send", on_result),
        open_station(config, commissioning=True) as station,
        ThreadPoolExecutor(1) as thread,
    ):
        inspecting = thread.submit(station.run)
        try:
            read = subprocess.run([*plc, *plc_arguments], stdout=subprocess.PIPE).stdout
        finally:
            station.stop()
        inspecting.result()
    peaks = ", ".join(f"{part.max():.0f}" for part in np.array_split(np.array(megabytes), 4))
    print(f"{len(megabytes)} frames; peak MB of the station's process, by quarter: {peaks}")
    return [json.loads(line) for line in read.splitlines()], latencies_ms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profiles", type=int, default=500)
    parser.add_argument("--width-px", type=int, default=640)
    parser.add_argument("--length-mm", type=float, default=700)
    parser.add_argument("--speed-mm-s", type=float, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    view_mm = 256
    keys = {
        "simulation.seed": options.seed,
        "simulation.width_px": options.width_px,
        "simulation.height_px": options.width_px * 3 // 4,
        "simulation.frames_per_profile": max(int(options.length_mm / view_mm), 1),
        **{f"cameras.{face}.mm_per_px": view_mm / options.width_px for face in ("top", "side")},
    }
    part_ids = range(1, options.profiles + 1)
    with tempfile.TemporaryDirectory() as folder:
        overrides = [f"{key}={value}" for key, value in keys.items()]
        config = load_config(TRIAL, [*overrides, f"storage.data_dir={folder}"])
        conveyor = [f"--length-mm={options.length_mm}", f"--speed-mm-s={options.speed_mm_s}"]
        results, latencies_ms = run_line(config, [*conveyor, f"--profiles={options.profiles}"])
        with read_log(Path(folder), Filter()) as records:
            recorded = [(int(r["part_id"]), r["verdict"], r["code"]) for r in records]
    signalled = [(result["part_id"], result["verdict"], result["reason"]) for result in results]
    in_order = [part_id for part_id, *_ in signalled] == list(part_ids)
    views = [simulated_view(config, face) for face in config.cameras]
    outcomes = Counter(
        ("defective" if any(view.defects(part_id) for view in views) else "clean", verdict)
        for part_id, verdict, _ in signalled
    )
    median_ms, slow_ms, slowest_ms = np.percentile(latencies_ms, [50, 99, 100])
    print(f"One result each, in order: {in_order}. As in the database: {signalled == recorded}.")
    print(", ".join(f"{n} {truth} {verdict}" for (truth, verdict), n in sorted(outcomes.items())))
    print(
        f"To the registers: median {median_ms:.1f} ms, 99% {slow_ms:.1f}, slowest {slowest_ms:.1f}"
    )
    sys.exit(not (in_order and signalled == recorded and slow_ms <= TARGET_MS))


if __name__ == "__main__":
    main()
