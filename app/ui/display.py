"""Finds out whether a window can open, without risking the station's own process."""

import os
import subprocess
import sys

_TRIAL = "from PySide6.QtWidgets import QApplication; QApplication([])"


def forget_opencvs_qt() -> None:
    """On import, OpenCV points Qt at its own, older plugins."""
    for name in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR"):
        if "cv2" in os.environ.get(name, ""):
            del os.environ[name]


def display_problem() -> str | None:
    """Why no window can open, or None. Qt aborts when it fails, so another process tries first."""
    forget_opencvs_qt()
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        return "there is no display"
    trial = subprocess.run([sys.executable, "-c", _TRIAL], capture_output=True, errors="replace")
    if trial.returncode == 0:
        return None
    lines = trial.stderr.strip().splitlines() or ["Qt failed"]
    return f"Qt cannot open the display ({lines[-1 if 'Traceback' in lines[0] else 0].strip()})"
