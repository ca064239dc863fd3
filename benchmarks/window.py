"""Times the window over the simulated line at 2560 x 1920, running as fast as it can.

    xvfb-run -s "-screen 0 1920x1080x24" python -m benchmarks.window

Exits with 1 unless it is up within 3 s, never stalls for over 50 ms, and costs under 10%.
"""

import gc
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QEventLoop, Qt, QTimer

from app.config_file import ConfigFile
from app.inspection.runner import Runner
from app.ui.display import forget_opencvs_qt
from app.ui.session import open_window
from app.ui.window import StationWindow

_STARTS, _ROUNDS, _ROUND_S = 5, 3, 12
_TICK_MS = 2
_FIRST_PAINT = """

from app.cli.main import main
from app.ui.live.verdict import VerdictPanel
paint = VerdictPanel.paintEvent
def painted(self, event):
    paint(self, event)
    print(flush=True)
VerdictPanel.paintEvent = painted
main()
"""


def start_s() -> float:
    """From the start of the process until the live page has been painted."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", _FIRST_PAINT, "run", "--data-dir", folder]
        started = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            assert process.stdout is not None
            painted, spent_s = process.stdout.readline(), time.perf_counter() - started
            process.terminate()
            process.stdout.read()
    return spent_s if painted else float("inf")


def flat_out(folder: str) -> Runner:
    keys = [f"storage.data_dir={folder}", "station.playback_rate=1000", "window.full_screen=true"]
    return Runner(ConfigFile(None, keys))


def spin(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def frame_rate(runner: Runner, wait: Callable[[float], None]) -> float:
    def next_verdict() -> tuple[int, float]:
        before = runner.state.counts.total() if runner.state else 0
        while not runner.state or runner.state.counts.total() == before:
            wait(0.01)
        return runner.state.counts.total(), time.perf_counter()

    wait(3)
    first, started = next_verdict()
    wait(_ROUND_S)
    last, ended = next_verdict()
    return (last - first) * runner.config.simulation.frames_per_profile / (ended - started)


def cost() -> float:
    without, watched = [], []
    for _ in range(_ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            (runner := flat_out(folder)).start()
            without.append(frame_rate(runner, time.sleep))
            runner.close()
        with (
            tempfile.TemporaryDirectory() as folder,
            open_window(runner := flat_out(folder)) as window,
        ):
            window.resize(window.screen().size())
            watched.append(frame_rate(runner, spin))
            window.deleteLater()
            spin(0.1)
    for name, rates in (("Without the window", without), ("With it", watched)):
        print(f"{name}: {', '.join(f'{rate:.2f}' for rate in rates)} frames/s")
    return 1 - statistics.median(watched) / statistics.median(without)


def acts(window: StationWindow) -> Iterator[tuple[str, Callable[[], object], float]]:
    """What somebody does, and how long to watch afterwards."""
    screens = window.screens
    review, settings = screens.review, screens.settings
    yield "watching the line", lambda: None, 30
    yield "opening evidence", partial(screens.evidence.show_profile, 1), 1
    yield "opening evidence", screens.evidence.hide, 1
    yield "opening Review", partial(screens.turn_to, review), 3
    for _ in range(12):
        yield "reviewing", partial(review.profiles.step, 1), 0.4
        yield "reviewing", review.profiles.judging.buttons["P"].click, 0.2
    for place in range(1, review.tabs.count()):
        yield "charts and other tabs", partial(review.tabs.setCurrentIndex, place), 1.5
    yield "back to the live page", partial(screens.turn_to, screens.live), 1
    for page in settings.titles:
        yield "settings", partial(settings.open_page, page), 0.7
    yield "settings", settings.hide, 0.5
    yield "switching the language", window.switch_language, 2


def stalls_ms() -> dict[str, float]:
    worst: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder, open_window(flat_out(folder)) as window:
        window.resize(window.screen().size())
        window.shell.desk.access.set_password("benchmark", os.urandom(8).hex())
        gc.freeze()
        spin(3)
        ticks: list[float] = []
        timer = QTimer(timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start(_TICK_MS)
        for name, act, seconds in acts(window):
            ticks[:] = [time.perf_counter()]
            QTimer.singleShot(0, act)
            spin(seconds)
            ticks.append(time.perf_counter())
            gap_ms = 1000 * max(b - a for a, b in itertools.pairwise(ticks))
            worst[name] = max(worst.get(name, 0), gap_ms)
        window.deleteLater()
        spin(0.1)
    return worst


def main() -> None:
    parts, missed = sys.argv[1:] or ["start", "stalls", "cost"], False
    forget_opencvs_qt()
    if "start" in parts:
        times = [start_s() for _ in range(_STARTS)]
        print(
            f"Up after {statistics.median(times):.2f} s; slowest of {_STARTS}: {max(times):.2f} s"
        )
        missed |= max(times) > 3
    if "stalls" in parts:
        for name, gap_ms in stalls_ms().items():
            print(f"Longest stall, {name}: {gap_ms:.0f} ms")
            missed |= gap_ms > 50
    if "cost" in parts:
        print(f"The window costs {(share := cost()):.1%} of the frames a second")
        missed |= share >= 0.1
    sys.exit(missed)


if __name__ == "__main__":
    main()
