"""Kills the station with SIGKILL, at random moments and under a PLC's load (Linux).

    python -m benchmarks.kills [--kills 200]

Exits with 1 if a signal lacks its record, a pass is repeated, or anything is left behind.
"""

import argparse
import contextlib
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks.plant import Line, Plant

_SHARED_MEMORY = Path("/dev/shm")
_GRACE_S, _PATIENCE_S = 10, 120


def segments(processes: list[psutil.Process]) -> set[Path]:
    mapped: set[Path] = set()
    for process in processes:
        with contextlib.suppress(psutil.Error):
            mapped |= {Path(region.path) for region in process.memory_maps()}
    return {path for path in mapped if path.parent == _SHARED_MEMORY}


def is_alive(process: psutil.Process) -> bool:
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


def live_and_die(plant: Plant, line: Line, rng: random.Random, kills: list[float]) -> Counter[str]:
    """One time in five it is killed while it starts, and otherwise while it gives verdicts."""
    command = [sys.executable, "-m", "app", "run", "--headless", "--config", str(plant.config)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as station:
        started, working = time.monotonic(), rng.random() > 0.2
        plant.show(defective=rng.random() < 0.4)

        def inspects() -> bool:
            decided = (r.part_id for _, r in line.results[-20:] if r.verdict != "uninspected")
            return any(line.parts.get(part_id, (0, 0))[0] > started for part_id in decided)

        while working and not inspects():
            if station.poll() is not None or time.monotonic() > started + _PATIENCE_S:
                station.kill()
                sys.exit(f"The station did not recover; see {plant.folder / 'logs'}")
            time.sleep(0.02)
        time.sleep(rng.uniform(0, 1.5))
        children = psutil.Process(station.pid).children(recursive=True)
        shared = segments([psutil.Process(station.pid), *children])
        station.kill()
    kills.append(killed_at := time.monotonic())
    while time.monotonic() < killed_at + _GRACE_S and any(
        (*map(is_alive, children), *map(Path.exists, shared))
    ):
        time.sleep(0.02)
    return Counter(
        {
            "processes watched": len(children),
            "segments watched": len(shared),
            "processes left": sum(map(is_alive, children)),
            "segments left": sum(map(Path.exists, shared)),
            "dangling links": plant.dangling() if line.results else 0,
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    count, rng, found = parser.parse_args().kills, random.Random(0), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        plant = Plant(Path(folder))
        line, kills = Line(plant.port), list[float]()
        with line.running():
            for done in range(count):
                found.update(live_and_die(plant, line, rng, kills))
                print(done + 1, dict(found), file=sys.stderr)
            last = ["run", "--headless", "--config", str(plant.config), "--profiles", "5"]
            subprocess.run([sys.executable, "-m", "app", *last], capture_output=True, check=True)
        recorded = plant.verdicts()
        [(cut_off,)] = plant.rows("SELECT count(*) FROM verdict WHERE reason LIKE '%was recorded'")
        [(still_open,)] = plant.rows("SELECT count(*) FROM digest WHERE final IS NULL")
    decided = [(at, r) for at, r in line.results if r.verdict != "uninspected"]
    passes = [(at, r.part_id) for at, r in decided if r.verdict == "pass"]
    found.update(
        {
            "signals without their record": sum(
                r.verdict not in recorded.get(r.part_id, ()) for _, r in decided
            ),
            "passes signalled twice": len(passes) - len({part_id for _, part_id in passes}),
            "passes signalled after a restart": sum(
                any(line.parts.get(part_id, (at,))[0] < kill < at - 0.5 for kill in kills)
                for at, part_id in passes
            ),
            "profiles without a verdict": still_open,
        }
    )
    print(f"{count} kills; signalled: {dict(Counter(str(r.verdict) for _, r in line.results))}")
    print(
        f"Profiles cut off, and recorded as uninspected: {cut_off}. The integrity check is clean."
    )
    print(*(f"{what}: {number}" for what, number in found.items()), sep="\n")
    sys.exit(any(number for what, number in found.items() if "watched" not in what))


if __name__ == "__main__":
    main()
