"""The detector in a supervised process of its own, with frames passed in shared memory."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from app.config import DetectorConfig
from app.errors import ChildError
from app.inspection.assembly import Findings
from app.inspection.shared_buffer import AttachedBuffer, SharedBuffer
from app.inspection.supervisor import Child
from camera.faults import Fault, Reason
from camera.images import Image
from models import Detector, load_detector
from models.errors import DetectionError

_LOAD_TIMEOUT_S = 300

Loader = Callable[..., Detector]


@dataclass(frozen=True)
class DetectorInfo:
    model: str
    device: str
    thresholds: dict[str, float]
    names: list[str]
    notices: tuple[str, ...]

    @staticmethod
    def of(detector: Detector, min_score: float | None) -> "DetectorInfo":
        rounded = (round(value, 4) for value in detector.thresholds(min_score).tolist())
        thresholds = dict(zip(detector.names, rounded, strict=True))
        return DetectorInfo(
            detector.model, detector.device, thresholds, detector.names, detector.notices
        )


def with_floors(detector: Detector, floors: Mapping[str, float]) -> Detector:
    thresholds = [floors[name] for name in detector.names]
    return replace(detector, manifest=replace(detector.manifest, thresholds=thresholds))


class DetectorProcess:
    def __init__(
        self, config: DetectorConfig, log_floor: float, load: Loader = load_detector
    ) -> None:
        self._make = partial(_Service, load, config, log_floor)
        self.model, self._timeout_s = config.model, config.timeout_s
        self._child: Child | None = None
        self._buffer = SharedBuffer()

    def ensure_running(self) -> DetectorInfo:
        """Starts or restarts the process if need be. Raises `ChildError`."""
        if self._child is None or not self._child.alive:
            self._child = Child("detector", self._make, _LOAD_TIMEOUT_S)
        info: DetectorInfo = self._child.description
        return info

    @property
    def alive(self) -> bool:
        return self._child is not None and self._child.alive

    def inspect(self, image: Image, floors: Mapping[str, float], model: str) -> Findings:
        """A failure comes back as the findings' fault, and lasts until `ensure_running`."""
        if self._child is None or not self._child.alive:
            return _failed("the detector is not running")
        if self._child.description.model != model:
            return _failed("the model's file was replaced in mid-profile")
        name, shared = self._buffer.reserve(image.nbytes)
        shared.reshape(image.shape)[:] = image
        try:
            findings: Findings = self._child.ask((name, image.shape, floors), self._timeout_s)
        except ChildError as error:
            return _failed(error)
        return findings

    def close(self) -> None:
        if self._child:
            self._child.stop()
        self._buffer.close()


def _failed(cause: object) -> Findings:
    return Findings(fault=Fault(Reason.DETECTOR, f"detection failed: {cause}"))


class _Service:
    def __init__(self, load: Loader, config: DetectorConfig, log_floor: float) -> None:
        self._detector = load(config.model, config.device)
        self._min_score, self._log_floor = config.min_score, log_floor
        self._buffer = AttachedBuffer()

    def describe(self) -> DetectorInfo:
        return DetectorInfo.of(self._detector, self._min_score)

    def handle(self, request: tuple[str, tuple[int, ...], Mapping[str, float]]) -> Findings:
        name, shape, floors = request
        image = self._buffer.view(name)[: math.prod(shape)].reshape(shape)
        detector = with_floors(self._detector, floors)
        try:
            found = detector.detect(image, floor=self._log_floor)
        except DetectionError as error:
            return _failed(error)
        counts = found.score >= detector.thresholds()[found.class_id]
        return Findings(found[counts], found[~counts])
