"""GenICam in a supervised process, so that a driver's hang or crash stays there."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from app.errors import ChildError
from app.inspection.shared_buffer import AttachedBuffer, SharedBuffer
from app.inspection.supervisor import Child
from camera.exposure import Exposure
from camera.faults import CameraError
from camera.settings import CameraSettings

if TYPE_CHECKING:
    from camera.gentl.producers import CameraInfo

_OPEN_TIMEOUT_S = 60
_CLOSE_TIMEOUT_S = 2
_FEATURES = "features"


class CameraProcess:
    def __init__(
        self, producers: Sequence[Path], serial: str, settings: CameraSettings, timeout_s: float
    ) -> None:
        self._timeout_s, self._buffer = timeout_s, SharedBuffer()
        try:
            make = partial(_Camera, producers, serial, settings)
            self._child = Child("camera driver", make, _OPEN_TIMEOUT_S)
        except ChildError as error:
            raise CameraError(str(error)) from error
        if isinstance(self._child.description, CameraError):
            self._child.stop()
            raise self._child.description
        self.read_back: Mapping[str, str]
        self.read_back, self._size = self._child.description

    def grab(self, timeout_s: float) -> Exposure | None:
        name, shared = self._buffer.reserve(self._size)
        try:
            answer: Exposure | None = self._child.ask(
                (name, timeout_s), timeout_s + self._timeout_s
            )
        except ChildError as error:
            raise CameraError(str(error)) from error
        if answer is None or answer.raw is None:
            return answer
        return replace(answer, raw=replace(answer.raw, data=shared[: answer.raw.size].copy()))

    def features(self) -> list[tuple[str, str, str]]:
        """Each feature's name, value and allowed values. Frames may be lost meanwhile."""
        return list(self._child.ask(_FEATURES, _OPEN_TIMEOUT_S))

    def close(self) -> None:
        """A camera that is not closed stays locked for a while, but closing one can hang."""
        if self._child.alive:
            with contextlib.suppress(ChildError):
                self._child.ask(None, _CLOSE_TIMEOUT_S)
        self._child.stop()
        self._buffer.close()


def discover(producers: Sequence[Path]) -> tuple[list["CameraInfo"], list[str]]:
    """The cameras, and what went wrong with any producer."""
    child = Child("camera driver", partial(_Discovery, producers), _OPEN_TIMEOUT_S)
    child.stop()
    return child.description  # type: ignore[no-any-return]


def _silence() -> None:
    """Drivers print as they please, and standard output may be JSON."""
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)


class _Camera:
    def __init__(self, producers: Sequence[Path], serial: str, settings: CameraSettings) -> None:
        self._arguments, self._buffer = (producers, serial, settings), AttachedBuffer()

    def describe(self) -> tuple[Mapping[str, str], int] | CameraError:
        _silence()
        from camera.gentl.device import GenicamCamera
        from camera.gentl.producers import find_producers

        producers, serial, settings = self._arguments
        try:
            self._camera = GenicamCamera(find_producers(producers), serial, settings)
        except CameraError as error:
            return error
        return self._camera.read_back, self._camera.buffer_bytes

    def handle(self, request: tuple[str, float] | str | None) -> object:
        if isinstance(request, str):
            return self._camera.features()
        if request is None:
            self._camera.close()
            return None
        exposure = self._camera.grab(request[1], into=self._buffer.view(request[0]))
        if exposure is None or exposure.raw is None:
            return exposure
        return replace(exposure, raw=replace(exposure.raw, data=exposure.raw.data[:0]))


class _Discovery:
    def __init__(self, producers: Sequence[Path]) -> None:
        self._producers = producers

    def describe(self) -> tuple[list["CameraInfo"], list[str]]:
        _silence()
        from camera.gentl.producers import Producers, find_producers

        with contextlib.closing(Producers(find_producers(self._producers))) as found:
            return found.cameras, found.problems

    def handle(self, request: None) -> None:
        """There is nothing to ask."""
