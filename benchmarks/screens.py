"""Photographs every screen over the simulated line, and names any text that does not fit.

    xvfb-run -s "-screen 0 1920x1080x24" python -m benchmarks.screens OUT [--language zh]

Exits with 1 if text is clipped, or a window needs more room than the screen has.
"""

import argparse
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

from app.config_file import ConfigFile
from app.inspection.controls import Job
from app.inspection.runner import Phase, Runner
from app.plc.simulator import Conveyor, PlcSimulator
from app.ui.display import forget_opencvs_qt
from app.ui.session import open_window
from app.ui.widgets import Line
from app.ui.window import StationWindow
from models.inference.loading import STARTER_MODEL

_DOCS = Path(__file__).parents[1] / "docs"
_RECIPE = "anodised-window-frame"


def wait_until(condition: Callable[[], object], patience_s: float = 120) -> None:
    give_up_at = time.monotonic() + patience_s
    while not condition():
        if time.monotonic() > give_up_at:
            raise TimeoutError("the window did not get there")
        QApplication.processEvents()
        time.sleep(0.005)


def pause(seconds: float) -> None:
    until = time.monotonic() + seconds
    wait_until(lambda: time.monotonic() > until)


def clipped(window: QWidget, room: QSize) -> Iterator[str]:
    """A `Line` shortens its own text, and a verdict's word scales itself."""
    if window.width() > room.width() or window.height() > room.height():
        yield f"the window needs {window.width()} x {window.height()}"
    for label in window.findChildren(QLabel):
        if (
            label.isVisible()
            and label.text()
            and type(label) is not Line
            and label.sizePolicy().horizontalPolicy().name != "Ignored"
        ):
            wraps = label.wordWrap()
            height = label.heightForWidth(label.width()) if wraps else label.sizeHint().height()
            if height > label.height() or (not wraps and label.sizeHint().width() > label.width()):
                yield label.text()
    for button in window.findChildren(QAbstractButton):
        text_px = button.fontMetrics().horizontalAdvance(button.text())
        if button.isVisible() and text_px + 8 > button.width():
            yield button.text()


def tour(window: StationWindow, runner: Runner, profiles: int) -> Iterator[tuple[str, QWidget]]:
    screens, access = window.screens, window.shell.desk.access
    review, settings, alarms = screens.review, screens.settings, runner.controls.alarms
    runner.controls.job = Job("L-2701-14", "D-4471", "88231")
    for key, field in screens.live.operating.fields.items():
        field.setText(getattr(runner.controls.job, key))
    wait_until(lambda: runner.state and runner.state.counts.total() >= profiles, 300)
    for alarm in alarms.current:
        alarms.acknowledge(alarm.cause)

    def worth_a_look() -> bool:
        boxed = any(picture.boxes for picture in screens.live.faces.pictures.values())
        return boxed and screens.live.verdict.word.text().startswith("✖")

    wait_until(worth_a_look)
    yield "live", window
    screens.evidence.show_profile(screens.live.rejects.rejects[0][0].id)
    pause(1)
    yield "evidence", screens.evidence
    screens.evidence.hide()
    screens.open_settings.click()
    pause(0.5)
    yield "login", screens.login
    screens.login.hide()
    access.set_password("quality", "a password for the tour")
    review.filters.choices["verdict"].choose("reject")
    screens.turn_to(review)
    for key in "PCPCPCPF":
        pause(0.6)
        review.profiles.judging.buttons[key].click()
    pause(1)
    yield "review", window
    review.profiles.judging.buttons["O"].click()
    yield "override", review.profiles.judging.override
    review.profiles.judging.override.hide()
    review.filters.choices["verdict"].choose(None)
    for place, name in enumerate(("charts", "regrade", "training", "audit"), 1):
        review.tabs.setCurrentIndex(place)
        pause(0.5)
        if name == "regrade":
            review.regrading.editor.rules.add({"class": "powder_bulge", "reject_above_mm": 12})
            review.regrading.run.click()
        if name == "training":
            review.training.export.click()
        pause(0.5)
        wait_until(lambda: not (window.shell.job_lane.busy or review.statistics.lane.busy))
        pause(0.3)
        yield name, window
    screens.turn_to(screens.live)
    settings.try_model(STARTER_MODEL)
    wait_until(lambda: settings.models.trial)
    for place, page in enumerate(settings.titles):
        settings.open_page(page)
        tabs = {0: settings.recipes.editor.tabs, 2: settings.cameras.tabs}.get(place)
        for tab in range(tabs.count() if tabs else 1):
            if tabs:
                tabs.setCurrentIndex(tab)
            pause(0.6)
            if (place, tab) == (0, 1):
                wait_until(lambda: runner.state and 100 < runner.state.live["top"].at_mm < 400)
                settings.recipes.editor.zones.take_picture()
            yield f"settings-{place}-{tab}", settings
    settings.hide()
    while not any(alarm.cause.name == "CHECK_BAR" for alarm in alarms.current):
        runner.controls.check_bar = True
        wait_until(lambda: runner.state and runner.state.last and runner.state.last.check_bar)
        pause(0.1)
        if not alarms.current:
            pause(2)
    pause(0.3)
    yield "alarm", window
    screens.turn_to(review)
    review.tabs.setCurrentIndex(0)
    pause(1)
    yield "alarm-in-review", window


def drive_the_line(runner: Runner, over: threading.Event) -> None:
    while runner.phase is not Phase.RUNNING and not over.wait(0.1):
        pass
    conveyor = Conveyor(length_mm=700, gap_mm=200, speed_mm_s=800)
    with closing(PlcSimulator("127.0.0.1", runner.config.plc.port, conveyor)) as plc:
        for _ in plc.run(range(40_001, 50_000), 30):
            if over.is_set():
                return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--language", default="en")
    parser.add_argument("--profiles", type=int, default=80, help="How many to wait for first.")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    forget_opencvs_qt()
    problems, over = [], threading.Event()
    with tempfile.TemporaryDirectory(prefix="line-") as name:
        folder = Path(name)
        shutil.copytree(_DOCS / "recipes", folder / "recipes")
        overrides = [f"storage.data_dir={folder}", f"recipe.name={_RECIPE}"]
        overrides += [f"window.language={arguments.language}", "simulation.seed=11"]
        runner = Runner(ConfigFile(_DOCS / "trial-line.toml", overrides), commissioning=True)
        with open_window(runner) as window:
            room = window.screen().size()
            window.resize(room)
            line = threading.Thread(target=drive_the_line, args=(runner, over), daemon=True)
            line.start()
            for screen, widget in tour(window, runner, arguments.profiles):
                QApplication.processEvents()
                widget.grab().save(str(arguments.out / f"{screen}.png"))
                problems += [f"{screen}: {text}" for text in clipped(widget, room)]
            over.set()
            line.join()
    print(*problems or ["No text is clipped."], sep="\n")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
