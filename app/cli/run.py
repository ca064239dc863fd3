"""`alusight run`."""

import signal
import threading
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import ConfigFile, DataDir, Overrides, Replay, with_paths
from app.cli.output import say, say_faults
from app.errors import StoreError
from app.verdict import Verdict
from app.watchdog import feeding_watchdog

if TYPE_CHECKING:
    from app import config_file as settings
    from app.config import Config
    from app.inspection.alarms import Alarm, Alarms
    from app.inspection.state import Result


def run(
    headless: Annotated[bool, typer.Option("--headless", help="Open no window.")] = False,
    config_file: ConfigFile = None,
    data_dir: DataDir = None,
    replay: Replay = None,
    profiles: Annotated[int | None, typer.Option(min=1, help="Stop after this many.")] = None,
    overrides: Overrides = None,
    commissioning: Annotated[
        bool,
        typer.Option("--commissioning", help="Signal simulated and replayed passes as passes."),
    ] = False,
) -> None:
    """Run the station: inspect, record and show every profile."""
    from app import config_file as settings
    from app.ui.display import display_problem

    file = settings.ConfigFile(config_file, with_paths(overrides, data_dir, replay))
    config = file.load()
    if not headless and (problem := display_problem()):
        say(f"Running headless: {problem}. Press Ctrl+C to stop.")
        headless = True
    if headless:
        counts, unrecorded = _headless(config, profiles, commissioning)
    else:
        counts, unrecorded = _watched(file, profiles, commissioning)
    say(f"{counts.total()} profiles: " + ", ".join(f"{counts[v]} {v}" for v in Verdict))
    if unrecorded:
        raise StoreError(f"{unrecorded} profiles could not be recorded; none passed")


def _headless(
    config: "Config", profiles: int | None, commissioning: bool
) -> tuple[Counter[Verdict], int]:
    from app.inspection.wiring import open_station

    has_end = profiles is not None or config.replay.path is not None
    frame_rate = None if has_end and config.plc.mode == "off" else config.station.playback_rate
    with open_station(config, commissioning) as station:
        _on_interrupt(station.stop)
        station.controls.alarms.on_new = partial(_say_alarm, station.controls.alarms)
        setup = station.state.setup
        info = setup.detector
        say(f"Source: {setup.layout.kind}. Model: {info.model}. Device: {info.device}.")
        say(f"Recipe: {setup.recipe.name or 'none'}. PLC: {station.state.plc}.")
        say(f"Recording to {config.storage.data_dir}")
        with feeding_watchdog(lambda: station.beat_at):
            station.run(profiles, frame_rate, _print_result, say_faults)
    return station.state.counts, station.state.unrecorded


def _watched(
    file: "settings.ConfigFile", profiles: int | None, commissioning: bool
) -> tuple[Counter[Verdict], int]:
    """A failure is an alarm in the window, and the command's error if it stands at the end."""
    from app.inspection.runner import Phase, Runner
    from app.ui.session import watch

    runner, interrupted = Runner(file, commissioning, profiles), threading.Event()
    _on_interrupt(interrupted.set)
    say(f"Recording to {runner.data_dir}")
    ticks = 0

    def should_close() -> bool:
        """The window asks this on its timer. It counts for the watchdog while no station runs."""
        nonlocal ticks
        ticks += 1
        return interrupted.is_set() or bool(profiles and runner.phase is Phase.STOPPED)

    def progress() -> object:
        working = runner.phase in (Phase.RUNNING, Phase.STOPPING)
        return station.beat_at if working and (station := runner.station) else -ticks

    with feeding_watchdog(progress):
        watch(runner, should_close)
    if runner.error:
        raise runner.error
    return runner.counts, runner.unrecorded


def _on_interrupt(stop: Callable[[], None]) -> None:
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda *_: stop())


def _print_result(result: "Result") -> None:
    print(f"{result.grade.verdict:<11} {result.part_id}: {result.grade.reason}", flush=True)


def _say_alarm(alarms: "Alarms", alarm: "Alarm") -> None:
    """Faults are printed as they come. Nobody is there to acknowledge, so each shows again."""
    from app.inspection.alarms import Trouble

    if alarm.cause in (Trouble.REPEATED_DEFECT, Trouble.LOW_DISK):
        say(f"Alarm: {alarm.text}.")
        alarms.acknowledge(alarm.cause)
