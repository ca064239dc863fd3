"""Runs the station with its window open, under random faults and model swaps (Linux).

    xvfb-run python -m benchmarks.soak FOLDER [--minutes 60] [--profiles 20000] [--swaps 50]

FOLDER must be empty, on a file system of its own of 1 to 4 GB, since the run fills that up.
Exits with 1 on a false pass, or if memory, threads or file handles grow.
"""

import argparse
import contextlib
import gc
import multiprocessing
import os
import random
import shutil
import sqlite3
import statistics
import sys
import time
import zipfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from app.config_file import ConfigFile
from app.inspection.runner import Runner
from app.store.audit import Act, read_entries
from app.store.database import FILE_NAME
from app.ui.display import forget_opencvs_qt
from app.ui.session import open_window
from app.ui.window import StationWindow
from benchmarks.plant import Line, Plant
from benchmarks.window import spin
from models.inference.loading import STARTER_MODEL

_FAULTS = ("unplugged", "hung", "incomplete", "skipped", "silent PLC", "full disk", "locked store")
_BLINDING = ("unplugged", "hung", "full disk", "defective")
_SETTLING_S = 1.5
_GROWTH = 0.05


@contextlib.contextmanager
def trouble(name: str, plant: Plant, line: Line, rng: random.Random) -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        if name == "defective":
            plant.show(defective=True)
            undo.callback(plant.show, defective=False)
        elif name == "silent PLC":
            line.silent = True
            undo.callback(setattr, line, "silent", False)
        elif name == "full disk":
            undo.callback((plant.folder / "ballast").unlink)
            with (plant.folder / "ballast").open("wb") as file, contextlib.suppress(OSError):
                while True:
                    os.write(file.fileno(), bytes(1 << 20))
        elif name == "locked store":
            database = sqlite3.connect(plant.folder / FILE_NAME, timeout=30)
            undo.callback(database.close)
            database.execute("BEGIN IMMEDIATE")
        elif name == "skipped":
            plant.rig.set(name, len(line.parts))
        else:
            plant.rig.set(name, rng.randint(2, 9))
            undo.callback(plant.rig.clear, name)
        yield


def make_trouble(plant: Plant, pipe: Connection) -> None:
    """The world outside the station, in a process of its own."""
    line, rng, spells = Line(plant.port), random.Random(0), []
    with line.running():
        while not pipe.poll(rng.uniform(4, 12)):
            name = rng.choice(_FAULTS) if rng.random() < 0.3 else "defective"
            with trouble(name, plant, line, rng):
                started = time.monotonic()
                time.sleep(rng.uniform(3.5, 7))
                spells.append((name, started, time.monotonic()))
    pipe.send((line.parts, line.results, spells))


def usage(world_pid: int | None) -> tuple[float, int, int]:
    """Of the station's process and its children: megabytes, threads and file handles."""
    megabytes, threads, handles = 0.0, 0, 0
    for process in (psutil.Process(), *psutil.Process().children()):
        with contextlib.suppress(psutil.Error):
            if process.pid != world_pid:
                megabytes += process.memory_info().rss / 1e6
                threads, handles = threads + process.num_threads(), handles + process.num_fds()
    return megabytes, threads, handles


def swap(window: StationWindow, file: Path) -> None:
    """Through the dialog, with a look at Review on the way."""
    screens, models = window.screens, window.screens.settings.models
    screens.settings.try_model(file)
    for act in (partial(models.confirmation.setText, "soak"), models.swap.click):
        while models.lane.busy:
            spin(0.2)
        act()
        spin(0.3)
    while models.lane.busy:
        spin(0.2)
    screens.settings.hide()
    for tab in (1, 0):
        screens.turn_to(screens.review)
        screens.review.tabs.setCurrentIndex(tab)
        spin(1.5)
    screens.turn_to(screens.live)
    for _ in window.shell.runner.controls.alarms.current:
        screens.alarms.acknowledge.click()


def twin_models(folder: Path) -> list[Path]:
    files = [Path(shutil.copy(STARTER_MODEL, folder / f"{name}.alusight")) for name in "ab"]
    for file in files:
        with zipfile.ZipFile(file, "a") as archive:
            archive.comment = file.name.encode()
    return files


def false_passes(plant: Plant, pipe: Connection) -> int:
    parts, results, spells = pipe.recv()
    recorded, passed = plant.verdicts(), [r.part_id for _, r in results if r.verdict == "pass"]
    doomed = {
        part_id
        for name, since, until in spells
        if name in _BLINDING
        for part_id, (first, last) in parts.items()
        if since + _SETTLING_S < first and last < until - _SETTLING_S
    }
    unbacked = [part_id for part_id in passed if recorded.get(part_id) != ["pass"]]
    verdicts = Counter(verdict for own in recorded.values() for verdict in own)
    print(
        f"Profiles recorded: {verdicts.total()} {dict(verdicts)}; passes signalled: {len(passed)}"
    )
    print(f"Spells: {dict(Counter(name for name, *_ in spells))}")
    print(f"Parts that must not pass: {len(doomed)}; passed: {len(doomed.intersection(passed))}")
    print(f"Passes not in the database: {len(unbacked)}; dangling links: {plant.dangling()}")
    return len(doomed.intersection(passed)) + len(unbacked) + plant.dangling()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    for name, default in (("--minutes", 60), ("--profiles", 20_000), ("--swaps", 50)):
        parser.add_argument(name, type=int, default=default)
    wanted = parser.parse_args()
    if shutil.disk_usage(wanted.folder).total > 4e9:
        parser.error("the folder's file system is too large to be filled")
    forget_opencvs_qt()
    plant, context = Plant(wanted.folder.absolute()), multiprocessing.get_context("spawn")
    models, (pipe, far_end) = twin_models(plant.folder), context.Pipe()
    world = context.Process(target=make_trouble, args=(plant, far_end), daemon=True)
    runner, samples, swaps = Runner(ConfigFile(plant.config)), [], 0
    with open_window(runner) as window:
        window.shell.desk.access.set_password("soak", os.urandom(8).hex())
        gc.freeze()
        spin(5)
        world.start()
        started, minutes, profiles = time.monotonic(), 0.0, 0
        while minutes < wanted.minutes or profiles < wanted.profiles or swaps < wanted.swaps:
            if runner.error or not runner.state:
                sys.exit(f"The station stopped: {runner.error}")
            if swaps < wanted.swaps * min(minutes / (0.9 * wanted.minutes), 1):
                swap(window, models[swaps % 2])
                swaps = len(read_entries(window.shell.database, Act.SWAP))
            spin(10)
            samples.append(usage(world.pid))
            minutes, profiles = (time.monotonic() - started) / 60, runner.state.counts.total()
            print(
                f"{minutes:.1f} min, {profiles} profiles, {swaps} swaps",
                samples[-1],
                file=sys.stderr,
            )
        pipe.send(None)
        while not pipe.poll():
            spin(0.2)
    print(f"{minutes:.0f} minutes, {swaps} swaps")
    failed, quarter = bool(false_passes(plant, pipe)), len(samples) // 4
    for name, series in zip(("MB", "Threads", "Handles"), zip(*samples, strict=True), strict=True):
        medians = [statistics.median(series[n * quarter :][:quarter]) for n in range(4)]
        print(f"{name}, the median of each quarter: {', '.join(f'{m:.0f}' for m in medians)}")
        failed |= medians[3] > (1 + _GROWTH) * medians[1]
    sys.exit(failed)


if __name__ == "__main__":
    main()
