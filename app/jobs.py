"""Long or heavy work, in a low-priority process, so that inspection never waits for it."""

import contextlib
import multiprocessing
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import psutil

from app.errors import EXPECTED, CancelledError
from app.inspection.supervisor import Child

T = TypeVar("T")
OnProgress = Callable[[float], None]
"""Takes the share that is done. It raises `CancelledError` if the job is no longer wanted."""

_START_S, _LONGEST_S = 120, 24 * 3600
_CLEAN_UP_S = 2
_NICENESS = 10


def lower_priority(pid: int | None = None) -> None:
    level = psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else _NICENESS
    with contextlib.suppress(psutil.Error):  # it has ended, or is lower already
        psutil.Process(pid).nice(level)


class Worker:
    """Runs one job at a time. Its process starts with the first, and is kept for the next."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._done, self._cancelled = context.RawValue("d"), context.RawValue("b")
        self._child: Child | None = None
        self._busy, self._closed = threading.Lock(), False

    @property
    def done(self) -> float:
        return float(self._done.value)

    def run(self, job: Callable[[OnProgress], T], timeout_s: float = _LONGEST_S) -> T:
        """Waits for it. The job and its result must pickle. Raises what the job does."""
        with self._busy:
            self._done.value = 0
            if self._child is None or not self._child.alive:
                make = partial(_Jobs, self._done, self._cancelled)
                self._child = Child("background job", make, _START_S)
            try:
                if self._closed:
                    raise CancelledError("cancelled")
                result: T | Exception = self._child.ask(job, timeout_s)
            finally:
                self._cancelled.value = False
        if isinstance(result, Exception):
            raise result
        return result

    def rest(self) -> None:
        """Ends the process, and so frees what the last job loaded."""
        if self._child:
            self._child.stop()

    def cancel(self) -> None:
        self._cancelled.value = self._busy.locked()

    def close(self) -> None:
        """A job gets a moment to remove its half-written files."""
        self._closed = True
        self.cancel()
        if self._busy.acquire(timeout=_CLEAN_UP_S):
            self._busy.release()
        self.rest()


class _Jobs:
    def __init__(self, done: Any, cancelled: Any) -> None:
        self._done, self._cancelled = done, cancelled
        lower_priority()

    def describe(self) -> None:
        """There is nothing to tell."""

    def handle(self, job: Callable[[OnProgress], object]) -> object:
        try:
            return job(self._on_progress)
        except EXPECTED as error:
            return error

    def _on_progress(self, done: float) -> None:
        self._done.value = done
        if self._cancelled.value:
            raise CancelledError("cancelled")
