"""Runs a station behind its window."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from PySide6.QtWidgets import QApplication

from app.inspection.runner import Runner
from app.quality.desk import Desk
from app.ui.garbage import collected_on_this_thread
from app.ui.language import use_language
from app.ui.shell import Shell
from app.ui.theme import dress
from app.ui.window import StationWindow

_TURN_S = 0.0005
"""A repaint asks for Python's lock dozens of times, and by default waits 5 ms for each."""


@contextmanager
def open_window(
    runner: Runner, should_close: Callable[[], bool] = lambda: False
) -> Iterator[StationWindow]:
    """The window shows while the station is still starting. Afterwards the station is stopped."""
    application = QApplication.instance() or QApplication(["alusight"])
    assert isinstance(application, QApplication)
    dress(application)
    sys.setswitchinterval(_TURN_S)
    wishes = runner.config.window
    with (
        collected_on_this_thread(),
        closing(Shell(Desk(runner), use_language(wishes.language))) as shell,
    ):
        window = StationWindow(shell, should_close)
        window.showFullScreen() if wishes.full_screen else window.show()
        window.screens.rehearse()
        runner.start()
        yield window


def watch(runner: Runner, should_close: Callable[[], bool]) -> None:
    with open_window(runner, should_close):
        gc.freeze()  # or each full collection would stop every thread to look through the libraries
        QApplication.exec()
