"""`alusight run`."""

import signal
import threading
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import ConfigFile, DataDir, Overrides, Replay, configured
from app.cli.output import say, say_faults
from app.errors import StoreError
from app.verdict import Verdict

if TYPE_CHECKING:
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
    from app.inspection.wiring import open_station
    from app.ui.display import display_problem

    config = configured(config_file, overrides, data_dir, replay)
    if not headless and (problem := display_problem()):
        say(f"Running headless: {problem}. Press Ctrl+C to stop.")
        headless = True
    has_end = profiles is not None or config.replay.path is not None
    unwatched = headless and has_end and config.plc.mode == "off"
    frame_rate = None if unwatched else config.station.playback_rate
    with open_station(config, commissioning) as station:
        interrupted = threading.Event()

        def interrupt(*_: object) -> None:
            interrupted.set()
            station.stop()

        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop_signal, interrupt)
        setup = station.state.setup
        info = setup.detector
        say(f"Source: {setup.layout.kind}. Model: {info.model}. Device: {info.device}.")
        say(f"Recipe: {setup.recipe.name or 'none'}. PLC: {station.state.plc}.")
        say(f"Recording to {config.storage.data_dir}")
        if headless:
            station.run(profiles, frame_rate, _print_result, say_faults)
        else:
            from app.ui.session import watch

            def should_close() -> bool:
                return interrupted.is_set() or (profiles is not None and station.state.finished)

            watch(station, partial(station.run, profiles, frame_rate), should_close)
    counts = station.state.counts
    say(f"{counts.total()} profiles: " + ", ".join(f"{counts[v]} {v}" for v in Verdict))
    if station.state.unrecorded:
        raise StoreError(f"{station.state.unrecorded} profiles could not be recorded; none passed")


def _print_result(result: "Result") -> None:
    print(f"{result.grade.verdict:<11} {result.part_id}: {result.grade.reason}", flush=True)
