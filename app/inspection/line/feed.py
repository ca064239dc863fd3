"""Keeps one camera delivering, and reports everything that happens to it in order."""

import math
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace

from camera.exposure import Camera, Exposure
from camera.faults import CameraError, Fault, Reason
from camera.frame import CameraHealth
from camera.pixels import RawImage
from camera.repeats import Repeats
from camera.settings import CameraSettings

QUEUE_FULL = Fault(Reason.QUEUE_FULL, "the queue of frames is full; inspection is not keeping up")
_GRAB_S = 0.02
_RECONNECT_S = 1.0
_REMEMBERED = 32
_FULL_SHOWN_S = 1.0


@dataclass(frozen=True)
class Opened:
    settings: CameraSettings
    read_back: Mapping[str, str]


@dataclass(frozen=True)
class Failed:
    fault: Fault


@dataclass(frozen=True)
class Quiet:
    """The camera had nothing to deliver at this time."""

    at: float


Report = Opened | Failed | Quiet | Exposure


class Feed:
    """Its thread opens the camera, and opens it again after a failure or for new `settings`."""

    def __init__(
        self,
        open_camera: Callable[[CameraSettings], Camera],
        settings: CameraSettings,
        post: Callable[[Report], None],
        latency_s: float,
        queue_frames: int,
    ) -> None:
        self._open_camera, self.settings, self._post = open_camera, settings, post
        self._latency_s, self._queue_frames = latency_s, queue_frames
        self._waiting: weakref.WeakSet[RawImage] = weakref.WeakSet()
        self._repeats = Repeats(_REMEMBERED)
        self._full_at = -math.inf
        self.health = CameraHealth()
        self.newest: RawImage | None = None
        self._error: CameraError | None = None
        self._tried, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
        self._thread.start()

    @property
    def overrun(self) -> bool:
        return time.monotonic() - self._full_at < _FULL_SHOWN_S

    def first_error(self) -> CameraError | None:
        """Waits for the first attempt at opening the camera."""
        self._tried.wait()
        return self._error

    def stop(self) -> None:
        self._closing.set()

    def close(self) -> None:
        self.stop()
        self._thread.join()

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                self._acquire(self.settings)
            except (CameraError, OSError) as error:
                self._error = error if isinstance(error, CameraError) else None
                self._fail(str(error))
                self._closing.wait(_RECONNECT_S)
            except BaseException as error:
                self._fail(f"acquisition stopped: {error!r}; restart Alusight")
                raise

    def _fail(self, cause: str) -> None:
        fault = Fault(Reason.CAMERA, cause)
        self.health, self.newest = replace(self.health, fault=fault), None
        self._post(Failed(fault))
        self._tried.set()

    def _acquire(self, settings: CameraSettings) -> None:
        with closing(self._open_camera(settings)) as camera:
            self.health = replace(self.health, fault=None)
            self._post(Opened(settings, camera.read_back))
            self._tried.set()
            while not self._closing.is_set() and settings == self.settings:
                exposure = camera.grab(_GRAB_S)
                quiet = Quiet(time.monotonic() - self._latency_s)
                self._post(self._admitted(exposure) if exposure else quiet)

    def _admitted(self, exposure: Exposure) -> Exposure:
        """A frame counts as waiting for as long as anything holds on to its pixels."""
        raw, fault, health = exposure.raw, exposure.fault, self.health
        lost = exposure.lost
        if raw is not None:
            fault, self.newest = fault or self._repeats.check(raw.data), replace(raw)
            if len(self._waiting) < self._queue_frames:
                self._waiting.add(raw)
            else:
                raw, fault, lost, self._full_at = None, QUEUE_FULL, lost + 1, time.monotonic()
        self.health = CameraHealth(
            health.frames + (raw is not None),
            health.lost + lost,
            health.incomplete + (exposure.raw is None),
        )
        return Exposure(exposure.at - self._latency_s, raw, fault, exposure.lost)
