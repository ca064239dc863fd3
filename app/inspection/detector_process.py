"""The detector in a supervised process of its own, with frames passed in shared memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from multiprocessing.shared_memory import SharedMemory

import numpy as np

from app.config import DetectorConfig
from app.errors import ChildError
from app.inspection.assembly import Findings
from app.inspection.supervisor import Child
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


class DetectorProcess:
    def __init__(
        self, config: DetectorConfig, log_floor: float, load: Loader = load_detector
    ) -> None:
        self._make = partial(_Service, load, config, log_floor)
        self._timeout_s = config.timeout_s
        self._child: Child | None = None
        self._memory: SharedMemory | None = None

    def ensure_running(self) -> DetectorInfo:
        """Starts or restarts the process if need be. Raises `ChildError`."""
        if self._child is None or not self._child.alive:
            self._child = Child("detector", self._make, _LOAD_TIMEOUT_S)
        info: DetectorInfo = self._child.description
        return info

    def inspect(self, image: Image) -> Findings:
        """A failure comes back as the findings' fault, and lasts until `ensure_running`."""
        if self._child is None or not self._child.alive:
            return Findings(fault="the detector is not running")
        if self._memory is None or self._memory.size < image.nbytes:
            self._release_memory()
            self._memory = SharedMemory(create=True, size=image.nbytes)
        np.ndarray(image.shape, np.uint8, self._memory.buf)[:] = image
        try:
            findings: Findings = self._child.ask((self._memory.name, image.shape), self._timeout_s)
        except ChildError as error:
            return Findings(fault=f"detection failed: {error}")
        return findings

    def close(self) -> None:
        if self._child:
            self._child.stop()
        self._release_memory()

    def _release_memory(self) -> None:
        if self._memory:
            self._memory.close()
            self._memory.unlink()
            self._memory = None


class _Service:
    def __init__(self, load: Loader, config: DetectorConfig, log_floor: float) -> None:
        self._detector = load(config.model, config.device)
        self._min_score, self._log_floor = config.min_score, log_floor
        self._thresholds = self._detector.thresholds(config.min_score)
        self._memory: SharedMemory | None = None

    def describe(self) -> DetectorInfo:
        detector = self._detector
        rounded = (round(threshold, 4) for threshold in self._thresholds.tolist())
        thresholds = dict(zip(detector.names, rounded, strict=True))
        return DetectorInfo(
            detector.model, detector.device, thresholds, detector.names, detector.notices
        )

    def handle(self, request: tuple[str, tuple[int, ...]]) -> Findings:
        name, shape = request
        if self._memory is None or self._memory.name != name:
            self._memory = SharedMemory(name)
        image: Image = np.ndarray(shape, np.uint8, self._memory.buf)
        try:
            found = self._detector.detect(image, self._min_score, self._log_floor)
        except DetectionError as error:
            return Findings(fault=f"detection failed: {error}")
        counts = found.score >= self._thresholds[found.class_id]
        return Findings(found[counts], found[~counts])
