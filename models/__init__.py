"""Frames to detections."""

import sys

from models.detections import Detections
from models.inference.detector import Detector
from models.inference.loading import load_detector

__all__ = ["Detections", "Detector", "load_detector"]

# OpenVINO and NNCF report usage over the network on import, unless this module is missing.
sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
