"""What a single camera delivers, before anyone knows which profile it shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from camera.faults import Fault
from camera.pixels import RawImage


@dataclass(frozen=True, eq=False)
class Exposure:
    at: float
    """When it was taken, by `time.monotonic`."""
    raw: RawImage | None
    fault: Fault | None = None
    lost: int = 0
    """How many frames are missing before this one."""


class Camera(Protocol):
    """Open and acquiring. After a `CameraError`, close it and open another."""

    @property
    def read_back(self) -> Mapping[str, str]:
        """The settings as the camera reports them."""

    def grab(self, timeout_s: float) -> Exposure | None:
        """The next exposure, in order, or None if none came in time."""

    def close(self) -> None: ...
