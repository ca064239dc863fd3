"""One camera's view of the belt: which stretch each of its exposures shows."""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from app.config import CameraConfig
from app.inspection.line.track import AdvanceTrack, Track
from camera.exposure import Exposure
from camera.faults import Fault, Reason
from camera.images import Image
from camera.pixels import RawImage
from camera.settings import CameraSettings

_TURNS = {
    "right": cv2.ROTATE_180,
    "up": cv2.ROTATE_90_COUNTERCLOCKWISE,
    "down": cv2.ROTATE_90_CLOCKWISE,
}
_UNPLACED_KEPT = 1024
_STARTING = Fault(Reason.CAMERA, "it is starting")
_BEING_SET = Fault(Reason.RECIPE, "its settings have not been read back yet")


def upright(raw: RawImage, travel: str) -> Image:
    """Turned so that the profile runs from right to left."""
    image = raw.decode()
    return np.asarray(cv2.rotate(image, _TURNS[travel]), np.uint8) if travel in _TURNS else image


@dataclass(eq=False)
class Sighting:
    """A point of the belt is named by where the belt stood when that point passed the sensor."""

    at: float
    from_mm: float
    to_mm: float
    raw: RawImage | None
    travel: str
    fault: Fault | None
    exposed: bool = True
    """False for the stretch of frames that were lost."""
    offered_to: set[int] = field(default_factory=set)

    @cached_property
    def image(self) -> Image | None:
        return upright(self.raw, self.travel) if self.raw else None


class View:
    def __init__(self, name: str, config: CameraConfig, track: Track, least_step: float) -> None:
        """A frame that adds less than `least_step` of the view is left out."""
        self.name, self.config, self.track, self._least_step = name, config, track, least_step
        self.sightings: deque[Sighting] = deque()
        """In order of time, for as long as a profile may still need them."""
        self.width_mm, self.last_at = 0.0, -math.inf
        self.failure: Fault | None = _STARTING
        self.wanted: CameraSettings | None = None
        self.settings: CameraSettings | None = None
        self.read_back: Mapping[str, str] = {}
        self._unplaced: deque[Exposure] = deque(maxlen=_UNPLACED_KEPT)
        self._last_mm: float | None = None
        self._furthest_mm = -math.inf

    @property
    def fault(self) -> Fault | None:
        fault = self.failure or (_BEING_SET if self.settings != self.wanted else None)
        return fault and fault.at(f"camera {self.name}")

    def forget(self) -> None:
        self.sightings.clear()
        self._unplaced.clear()
        self._last_mm, self._furthest_mm = None, -math.inf

    def add(self, exposure: Exposure) -> None:
        self.last_at = exposure.at
        self._unplaced.append(exposure)

    def place(self, may_go_back: bool) -> Iterator[Sighting]:
        """Keeps and yields the exposures whose position is known by now, and that add something.

        Unless `may_go_back`, a reversed belt adds nothing until it is past its furthest point.
        """
        while self._unplaced:
            exposure, track = self._unplaced[0], self.track
            counted = isinstance(track, AdvanceTrack) and track.count(exposure.at, exposure.lost)
            belt_mm = counted or track.at(exposure.at)
            if belt_mm is None:
                return
            self._unplaced.popleft()
            if not math.isnan(belt_mm):
                for sighting in self._sight(exposure, belt_mm - self.config.offset_mm, may_go_back):
                    self.sightings.append(sighting)
                    yield sighting

    def _sight(self, exposure: Exposure, centre_mm: float, may_go_back: bool) -> Iterator[Sighting]:
        at, raw, travel = exposure.at, exposure.raw, self.config.travel
        if raw:
            self.width_mm = raw.wh[travel in ("up", "down")] * self.config.mm_per_px
        half_mm, least_mm = self.width_mm / 2, self.width_mm * self._least_step
        last_mm, self._last_mm = self._last_mm, centre_mm
        if exposure.lost and last_mm is not None:
            step_mm = (centre_mm - last_mm) / (exposure.lost + 1)
            low, high = sorted((last_mm + step_mm, centre_mm - step_mm))
            text = "a frame was lost" if exposure.lost == 1 else f"{exposure.lost} frames were lost"
            lost = Fault(Reason.FRAME_LOST, text)
            yield from self._news(
                Sighting(at, low - half_mm, high + half_mm, None, travel, lost, False)
            )
        if may_go_back and centre_mm < self._furthest_mm - least_mm:
            while self.sightings and self.sightings[-1].to_mm > centre_mm + half_mm:
                self.sightings.pop()
            self._furthest_mm = -math.inf
        span = (centre_mm - half_mm, centre_mm + half_mm)
        if centre_mm >= self._furthest_mm + least_mm:
            self._furthest_mm = centre_mm
            yield Sighting(at, *span, raw, travel, exposure.fault)
        elif exposure.fault:
            yield from self._news(Sighting(at, *span, None, travel, exposure.fault, False))

    def _news(self, trouble: Sighting) -> Iterator[Sighting]:
        """On a standing line the same fault would pile up."""
        last = self.sightings[-1] if self.sightings else None
        if not (last and last.fault and last.to_mm >= trouble.to_mm):
            yield trouble
