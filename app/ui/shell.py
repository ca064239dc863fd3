"""What all screens share: the desk, and ways to do things without waiting for them."""

import logging
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal

from app.errors import EXPECTED, CancelledError
from app.inspection.line.preview import Preview
from app.jobs import OnProgress, Worker
from app.quality.desk import Desk
from app.ui.language import tr
from app.ui.training_run import TrainingRun
from camera.images import Image

T = TypeVar("T")
Tell = Callable[[str], object]


class Lane:
    """A thread that does one thing after another. Results arrive in the window's own thread."""

    def __init__(self, shell: "Shell", owner: QObject, on_problem: Tell) -> None:
        self._shell, self._owner, self._on_problem = shell, owner, on_problem
        self._thread = ThreadPoolExecutor(1, "window")
        self._newest = self._pending = 0

    @property
    def busy(self) -> bool:
        return self._pending > 0

    def run(
        self,
        work: Callable[[], T],
        then: Callable[[T], object] = lambda result: None,
        failed: Tell | None = None,
    ) -> None:
        def attempt() -> None:
            result: Any
            report: Callable[[Any], object]
            try:
                report, result = then, work()
            except CancelledError:
                report, result = failed or self._on_problem, tr("Cancelled.")
            except Exception as error:
                if not isinstance(error, EXPECTED):
                    logging.getLogger(__name__).exception("A job of the window failed.")
                report, result = failed or self._on_problem, str(error) or repr(error)
            self._shell.delivery.emit(lambda: self._deliver(report, result))

        self._pending += 1
        self._thread.submit(attempt)

    def latest(self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """For what is only to be shown. A later call makes this one needless."""
        self._newest = ticket = self._newest + 1
        self.run(
            lambda: [work()] if ticket == self._newest else [],
            lambda results: ticket == self._newest and then(*results),
        )

    def close(self) -> None:
        """Whatever was asked for, such as a review, is still done."""
        self._newest += 1
        self._thread.shutdown()

    def _deliver(self, report: Callable[[Any], object], result: object) -> None:
        self._pending -= 1
        if shiboken6.isValid(self._owner) and not self._shell.closed:
            report(result)


class Shell(QObject):
    delivery = Signal(object)
    told = Signal(str, bool)
    """A message, and whether it is about a problem."""
    login_needed = Signal(object)
    model_offered = Signal(Path)

    def __init__(self, desk: Desk, language: str) -> None:
        super().__init__()
        self.desk, self.runner, self.database = desk, desk.runner, desk.database
        self.language, self.closed = language, False
        self._lanes: weakref.WeakSet[Lane] = weakref.WeakSet()
        self.delivery.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self.charts, self.jobs, self.trials = Worker(), Worker(), Worker()
        self.job_lane, self.job_name = self.lane(self), ""
        self.commands, self.reviews = self.lane(self), self.lane(self)
        self.training = TrainingRun(self)
        self.preview: Preview | None = None
        self.previewed: dict[str, Image] = {}
        self.teaching = False

    def lane(self, owner: QObject, on_problem: Tell | None = None) -> Lane:
        lane = Lane(self, owner, on_problem or self.complain)
        self._lanes.add(lane)
        return lane

    def tell(self, text: str) -> None:
        self.told.emit(text, False)

    def complain(self, text: str) -> None:
        self.told.emit(text, True)

    def as_engineer(self, act: Callable[[], object]) -> None:
        """Now, or once somebody has logged in."""
        if self.desk.access.engineer:
            self.desk.access.touch()
            act()
        else:
            self.login_needed.emit(act)

    def start_job(
        self, name: str, job: Callable[[OnProgress], T], owner: QObject, then: Callable[[T], object]
    ) -> None:
        """In a low-priority process, with its progress at the foot of the window."""
        if self.job_lane.busy:
            self.complain(tr("Wait for the job that is running, or cancel it."))
            return
        self.job_name = name
        self.job_lane.run(
            lambda: self.jobs.run(job), lambda result: shiboken6.isValid(owner) and then(result)
        )

    def picture(self, face: str) -> Image | None:
        """The newest of a face, from the line or else from a preview."""
        live = state.live.get(face) if (state := self.runner.state) else None
        return self.previewed.get(face, live.image if live else None)

    def close(self) -> None:
        self.closed, self.teaching = True, False
        self.runner.stop()
        self.training.close()
        for part in filter(None, (self.preview, self.charts, self.jobs, self.trials, *self._lanes)):
            part.close()
        self.desk.close()

    def _deliver(self, delivery: Callable[[], None]) -> None:
        delivery()
