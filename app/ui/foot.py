"""The foot of the window: the station's health, messages, and the job that is running."""

import re
import textwrap
from collections.abc import Iterator

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QProgressBar, QWidget

from app.inspection.runner import Phase
from app.inspection.state import State
from app.ui.language import tr
from app.ui.shell import Shell
from app.ui.theme import BRIGHT_AMBER
from app.ui.widgets import Line, button, column, holder, label, restyle, row
from app.ui.words import DOT, source_text
from camera.faults import Reason

_MESSAGE_MS, _PROBLEM_MS = 8000, 30_000


class Message(QLabel):
    """Shows what was done, or what went wrong, for a while."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setMinimumWidth(1)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(lambda: self.say(""))
        self.hide()

    def say(self, text: str, problem: bool = False) -> None:
        self.setText("▲ " * problem + textwrap.shorten(text, 500, placeholder="…"))
        restyle(self, f"color: {BRIGHT_AMBER};" * problem)
        self.setVisible(bool(text))
        if text:
            self._timer.start(_PROBLEM_MS if problem else _MESSAGE_MS)

    def complain(self, text: str) -> None:
        self.say(text, problem=True)


class Foot(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.health = {part: Line() for part in ("cameras", "detector", "plc", "disk")}
        self.message, self._job_name, self.progress = Message(), label(), QProgressBar()
        self.cancel = button(tr("Cancel"), shell.jobs.cancel)
        self._job = holder(row(self._job_name, (self.progress, 1), self.cancel))
        chips = ((holder(row(line, margin=6), "panel"), 1) for line in self.health.values())
        self.setLayout(column(self.message, self._job, row(*chips), spacing=4))
        self._job.hide()
        shell.told.connect(self.message.say)

    def refresh(self) -> None:
        shell = self._shell
        self._job.setVisible(shell.job_lane.busy)
        self._job_name.setText(shell.job_name)
        self.progress.setValue(round(100 * shell.jobs.done))
        state = shell.runner.state if shell.runner.phase is Phase.RUNNING else None
        names = (tr("Cameras"), tr("Detector"), tr("PLC"), tr("Disk"))
        readings = self._readings(state) if state else [(None, tr("stopped"))] * len(names)
        for line, name, (well, text) in zip(self.health.values(), names, readings, strict=True):
            line.setText({True: "✔", False: "▲", None: "○"}[well] + f" {name}{DOT}{text}")
            restyle(line, f"color: {BRIGHT_AMBER}; font-weight: 600;" * (well is False))

    def _readings(self, state: State) -> Iterator[tuple[bool | None, str]]:
        reasons, runner = {fault.reason for fault in state.faults}, self._shell.runner
        failed = [face for face, health in state.cameras.items() if health.fault]
        lost = sum(health.lost + health.incomplete for health in state.cameras.values())
        if failed:
            yield False, tr("{faces} not working").format(faces=", ".join(failed))
        elif state.cameras:
            yield True, tr("frames lost: {n}").format(n=lost)
        else:
            yield None, source_text(state.setup.layout.kind)
        slowest_ms = max((live.detect_ms for live in state.live.values()), default=0)
        device = re.sub(r" \(.*\)", "", state.setup.detector.device)
        if Reason.DETECTOR in reasons:
            yield False, tr("not working")
        else:
            yield True, device + f"{DOT}{slowest_ms:.0f} ms" * bool(slowest_ms)
        if runner.started_with.plc.mode == "off":
            yield None, tr("off")
        else:
            silent = Reason.PLC_SILENT in reasons
            yield not silent, tr("silent") if silent else tr("connected")
        free_mb = state.free_mb or 0
        text = tr("{gb} GB free").format(gb=f"{free_mb / 1000:.1f}")
        if state.unsaved_frames:
            text += DOT + tr("frames not kept: {n}").format(n=state.unsaved_frames)
        roomy = state.free_mb is None or free_mb >= runner.config.alarms.low_disk_mb
        yield roomy and Reason.STORE not in reasons, text
