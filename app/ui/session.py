"""Runs a station behind its window."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from app.inspection.station import Station
from app.ui.window import StationWindow

_CLOSE_CHECK_MS = 200


def watch(station: Station, inspect: Callable[[], None], should_close: Callable[[], bool]) -> None:
    """Calls `inspect` in a thread of its own, and stops the station when the window closes."""
    application = QApplication.instance() or QApplication(["alusight"])
    window = StationWindow(lambda: station.state)
    window.show()

    def close_if_asked() -> None:
        if should_close():
            window.close()

    timer = QTimer(window)
    timer.timeout.connect(close_if_asked)
    timer.start(_CLOSE_CHECK_MS)
    with ThreadPoolExecutor(1, "station") as thread:
        inspecting = thread.submit(inspect)
        try:
            application.exec()
        finally:
            station.stop()
        inspecting.result()
