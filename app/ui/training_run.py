"""`alusight train`, as a low-priority process that the window can watch."""

import os
import re
import sys
from collections import deque
from pathlib import Path

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, Signal

from app.jobs import lower_priority

_PROGRESS = re.compile(r"Training: (\d+)%")
_LINES_KEPT = 200


class TrainingRun(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lines: deque[str] = deque(maxlen=_LINES_KEPT)
        self.percent = 0
        self.model: Path | None = None
        """Once a run has written it."""
        self._out = Path()
        self._process = process = QProcess(self)
        environment = QProcessEnvironment.systemEnvironment()
        environment.insert("PYTHONUTF8", "1")
        # Threads that wait for a core which inspection has taken make each step many times slower.
        environment.insert("OMP_NUM_THREADS", str(max((os.cpu_count() or 1) // 2, 1)))
        process.setProcessEnvironment(environment)
        process.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
        process.started.connect(lambda: lower_priority(process.processId()))
        process.readyRead.connect(self._read)
        process.finished.connect(self._finish)
        process.stateChanged.connect(self.changed)

    @property
    def running(self) -> bool:
        return self._process.state() != QProcess.ProcessState.NotRunning

    def start(self, data: Path, out: Path, start_from: Path | None, minutes: float) -> None:
        self.lines.clear()
        self.percent, self.model, self._out = 0, None, out
        command = ["train", str(data), "--out", str(out), "--minutes", f"{minutes:g}"]
        command += ["--from", str(start_from)] if start_from else []
        self._process.start(sys.executable, ["-P", "-m", "app", *command])

    def stop(self) -> None:
        """Its checkpoint stays, so starting it again resumes it."""
        self._process.kill()

    def close(self) -> None:
        self.stop()
        self._process.waitForFinished()

    def _read(self) -> None:
        while self._process.canReadLine():
            line = bytes(self._process.readLine().data()).decode(errors="replace").rstrip()
            self.lines.append(line)
            if progress := _PROGRESS.match(line):
                self.percent = int(progress[1])
        self.changed.emit()

    def _finish(self, status: int, ending: QProcess.ExitStatus) -> None:
        if (status, ending) == (0, QProcess.ExitStatus.NormalExit):
            self.percent, self.model = 100, self._out
        self._read()
