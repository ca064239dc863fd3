"""One GenICam camera, acquiring."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from genicam import genapi, gentl
from harvesters.core import Callback
from harvesters.util.pfnc import dict_by_ints
from numpy.typing import NDArray

from camera.exposure import Exposure
from camera.faults import CameraError, Fault, Reason, SettingError
from camera.gentl.features import configure, settable
from camera.gentl.producers import Producers
from camera.gentl.sequence import CameraClock, FrameIds
from camera.pixels import PixelFormat, RawImage
from camera.settings import CameraSettings

_BUFFERS = 16
_POLL_S = 0.002
_PING_S = 0.2
_SILENT_S, _SILENT_FRAMES = 3.0, 3
_INCOMPLETE = Fault(Reason.FRAME_INCOMPLETE, "a frame arrived incomplete; check the cable")
_UNDERRUN = Fault(Reason.FRAME_LOST, "frames were lost because the driver ran out of buffers")


class _Incomplete(Callback):  # type: ignore[misc]
    """The only sign of an incomplete frame: fetching it looks like a timeout."""

    arrived = False

    def emit(self, context: object = None) -> None:
        self.arrived = True


class GenicamCamera:
    """After a `CameraError` Harvesters may be past saving: end the process, and start another."""

    def __init__(self, producers: Sequence[Path], serial: str, settings: CameraSettings) -> None:
        if settings.trigger == "software" and settings.frame_rate is None:
            raise SettingError("a software trigger needs frame_rate")
        self._settings, self._incomplete = settings, _Incomplete()
        self._ids, self._clock = FrameIds(), CameraClock()
        self._producers = Producers(producers)
        try:
            with _as_camera_error():
                self._start(serial)
        except CameraError:
            self._producers.close()
            raise
        self._absent_at = self._heard_at = self._ping_at = self._trigger_at = time.monotonic()
        self._suspect = 0

    def _start(self, serial: str) -> None:
        self._acquirer = acquirer = self._producers.open(serial)
        self._nodes = nodes = acquirer.remote_device.node_map
        self.read_back = configure(nodes, self._settings)
        self.read_back |= {name: nodes.get_node(name).to_string() for name in ("Width", "Height")}
        self.read_back["PixelFormat"] = nodes.PixelFormat.to_string()
        PixelFormat.named(_format_name(nodes.PixelFormat.get_int_value()))
        self._stream = stream = acquirer.data_streams[0]
        self.buffer_bytes: int = (
            stream.payload_size if stream.defines_payload_size() else nodes.PayloadSize.value
        )
        acquirer.num_buffers = max(_BUFFERS, acquirer.min_num_buffers)
        acquirer.timeout_period_on_update_event_data_call = 0  # or it waits, holding the GIL
        acquirer.add_callback(acquirer.Events.INCOMPLETE_BUFFER, self._incomplete)
        acquirer.start()
        self._underruns = _info(stream, "num_underrun", 0)

    def grab(self, timeout_s: float, into: NDArray[np.uint8] | None = None) -> Exposure | None:
        """The pixels are copied to `into`, or else to an array of their own."""
        until = time.monotonic() + timeout_s
        with _as_camera_error():
            while True:
                self._keep_going(now := time.monotonic())
                if exposure := self._fetch(into):
                    self._heard_at = now
                    return exposure
                self._absent_at = now
                self._check_silence(now)
                if now >= until:
                    return None
                time.sleep(_POLL_S)

    def features(self) -> list[tuple[str, str, str]]:
        with _as_camera_error():
            return settable(self._nodes)

    def close(self) -> None:
        with _as_camera_error():
            self._producers.close()

    def _keep_going(self, now: float) -> None:
        if now >= self._ping_at:  # there is no event for an unplugged camera
            self._ping_at = now + _PING_S
            self._nodes.Width.get_value(False, True)
        rate = self._settings.frame_rate
        if self._settings.trigger == "software" and rate and now >= self._trigger_at:
            self._trigger_at = max(self._trigger_at + 1 / rate, now + 0.5 / rate)
            self._nodes.TriggerSoftware.execute()

    def _check_silence(self, now: float) -> None:
        limit_s = max(_SILENT_S, _SILENT_FRAMES / (self._settings.frame_rate or 1))
        if self._settings.self_timed and now - self._heard_at > limit_s:
            raise CameraError(f"no frame has come for {limit_s:g} s")

    def _fetch(self, into: NDArray[np.uint8] | None) -> Exposure | None:
        # Raw, since Harvesters truncates some packed formats and leaves line padding in.
        buffer = self._acquirer.try_fetch(timeout=1e-4, is_raw=True)
        now = time.monotonic()
        if self._incomplete.arrived:
            self._incomplete.arrived = False
            self._ids.discard()
            return Exposure(max(self._absent_at, self._clock.last_at), None, _INCOMPLETE)
        if buffer is None:
            return None
        try:
            at = self._clock.taken_at(_info(buffer, "timestamp_ns", 0) / 1e9, self._absent_at, now)
            lost = self._ids.lost_before(_info(buffer, "frame_id", None))
            raw = _copied(buffer, into)
        finally:
            buffer.parent.queue_buffer(buffer)
        underrun = self._underrun()
        return Exposure(at, raw, underrun if raw else _INCOMPLETE, lost)

    def _underrun(self) -> Fault | None:
        """Not every producer skips the ids of frames that it had no buffer for.

        The loss lies somewhere behind the frames now waiting, so all of them are suspect.
        """
        before, self._underruns = self._underruns, _info(self._stream, "num_underrun", 0)
        if self._underruns > before:
            self._suspect = self._acquirer.num_buffers + 2
        self._suspect = max(self._suspect - 1, 0)
        return _UNDERRUN if self._suspect else None


def _copied(buffer: Any, into: NDArray[np.uint8] | None) -> RawImage | None:
    """None if the buffer is too short for its image. The buffer knows its format, not the node."""
    filled = np.frombuffer(buffer.raw_buffer, np.uint8)[: _info(buffer, "size_filled", 0) or None]
    raw = RawImage(
        filled[_info(buffer, "image_offset", 0) :],
        _format_name(buffer.pixel_format),
        (buffer.width, buffer.height),
        _info(buffer, "padding_x", 0),
    )
    if len(raw.data) < raw.size or 0 < _info(buffer, "delivered_image_height", 0) < buffer.height:
        return None
    data = np.empty(raw.size, np.uint8) if into is None else into[: raw.size]
    data[:] = raw.data[: raw.size]
    return replace(raw, data=data)


def _format_name(code: int) -> str:
    return str(dict_by_ints.get(code, f"{code:#x}"))


def _info(module: Any, name: str, unknown: Any) -> Any:
    """GenTL leaves most information optional."""
    try:
        return getattr(module, name)
    except gentl.GenericException:
        return unknown


@contextmanager
def _as_camera_error() -> Iterator[None]:
    try:
        yield
    except (gentl.GenericException, genapi.GenericException) as error:
        cause = str(error).partition(" : ")[0].strip()
        raise CameraError(f"the camera does not answer; check its cable ({cause})") from error
