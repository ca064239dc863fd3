"""An INT8 model file from a model of any kind that was trained elsewhere or on other frames."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from models.errors import DatasetError, ModelError
from models.inference.cpu import CpuBackend
from models.inference.detector import Detector
from models.inference.loading import as_model_error, open_model
from models.inference.manifest import ONNX_ARCH
from models.inference.model_file import ModelFile
from models.training.datasets.example import Example
from models.training.quantising import (
    agreement,
    calibration_frames,
    calibration_views,
    objection,
    quantise,
    serialised,
)

_CHECKED_EVERY, _MOST_CHECKED = 5, 60


def calibrated(file: Path, examples: Sequence[Example]) -> ModelFile:
    """Keeps the model's classes and thresholds. Raises unless INT8 agrees with the float model,
    on the probe and on a fifth of the frames, which calibration does not see.
    """
    if len(examples) < 2:
        raise DatasetError("calibration needs two frames or more, so that one can check it")
    opened, rng = open_model(file), np.random.default_rng(0)
    with as_model_error(file):
        graph, network = opened.float_graph(), opened.network() if opened.network else None
    manifest = opened.manifest if network else replace(opened.manifest, arch=ONNX_ARCH)
    checked = examples[:: max(_CHECKED_EVERY, -(-len(examples) // _MOST_CHECKED))]
    frames = calibration_frames([example for example in examples if example not in checked], rng)
    in_float = Detector(manifest, CpuBackend(graph, "FP32"))
    # The probe may have stronger edges than any of the frames, and must not be clipped for that.
    views = [*calibration_views(frames, manifest.tile_px, rng), opened.probe.image]
    quantised = quantise(graph, views, network)
    in_int8 = Detector(manifest, CpuBackend(quantised, "INT8"))
    agreed = agreement(in_float, in_int8, (example.load().image for example in checked))
    if problem := objection(agreed, opened.probe, in_int8.backend):
        raise ModelError(f"{file} cannot be trusted in INT8: {problem}. Use it as it is")
    scores = manifest.scores | {"int8_agreement": agreed}
    manifest = replace(manifest, cpu_precision="INT8", scores=scores)
    return ModelFile(manifest, opened.weights, *serialised(quantised), opened.probe)
