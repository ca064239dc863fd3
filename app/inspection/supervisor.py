"""Runs native code in a child process, so that its hang or crash cannot take the station down."""

import contextlib
import multiprocessing
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, Protocol

from app.errors import ChildError
from models.orphans import exit_with_parent


class Service(Protocol):
    """Lives in the child."""

    def describe(self) -> Any: ...

    def handle(self, request: Any) -> Any: ...


class Child:
    """One spawned process that answers one request at a time. After a failure, make a new one."""

    def __init__(self, name: str, make: Callable[[], Service], start_timeout_s: float) -> None:
        self._name = name
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(make, far_end), name=name, daemon=True)
        self._process.start()
        far_end.close()
        self.description = self._answer(start_timeout_s)

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def ask(self, request: Any, timeout_s: float) -> Any:
        with contextlib.suppress(OSError):  # a dead child is reported when its answer is read
            self._pipe.send(request)
        return self._answer(timeout_s)

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _answer(self, timeout_s: float) -> Any:
        try:
            if self._pipe.poll(timeout_s):
                failure, answer = self._pipe.recv()
            else:
                failure = f"the {self._name} did not answer within {timeout_s:g} s"
        except (EOFError, OSError):
            failure = f"the {self._name} process died"
        except KeyboardInterrupt:
            self.stop()
            raise
        if failure is None:
            return answer
        self.stop()
        raise ChildError(failure)


def _serve(make: Callable[[], Service], pipe: Connection) -> None:
    for stop_signal in (signal.SIGINT, signal.SIGTERM):  # sent to the group; the parent decides
        signal.signal(stop_signal, signal.SIG_IGN)
    exit_with_parent()
    try:
        service = make()
        pipe.send((None, service.describe()))
        while True:
            pipe.send((None, service.handle(pipe.recv())))
    except Exception as error:
        with contextlib.suppress(OSError):
            pipe.send((" ".join(str(error).split()) or type(error).__name__, None))
