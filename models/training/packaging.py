"""From a trained network to its model file: INT8 graph, thresholds, views, probe and scores."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from safetensors.torch import save

from models.inference.conversion import to_graph
from models.inference.cpu import CpuBackend
from models.inference.cuda import CudaBackend
from models.inference.detector import Detector
from models.inference.manifest import Manifest
from models.inference.model_file import ModelFile
from models.inference.probe import Probe
from models.networks.architecture import ALUNET
from models.networks.network import Network
from models.training.datasets.example import Example
from models.training.evaluation import evaluate_frames
from models.training.quantising import (
    agreement,
    calibration_frames,
    calibration_views,
    objection,
    quantise,
    serialised,
)
from models.training.sampling import Simulation
from models.training.tuning import (
    THRESHOLDS,
    alunet_views,
    choose_operating_point,
    clear_of_clean_frames,
)

_SIMULATED_CALIBRATION_FRAMES = 20
_SIMULATED_DEFECTS = 8
_CLEAN_FRAMES = 200


def package(
    network: Network,
    untuned: Manifest,
    trained_on: Sequence[Example],
    set_aside: Sequence[Example],
    simulation: Simulation | None,
    note: Callable[[str], None],
) -> ModelFile:
    rng = np.random.default_rng(0)
    tile_px = untuned.tile_px
    graph = to_graph(network, tile_px, untuned.shared_tiles)
    in_float = CpuBackend(graph, "FP32")
    probe = Probe.answered_by(CudaBackend(network, "cpu", fast=False), tile_px)

    note("Calibrating INT8.")
    frames = itertools.chain(
        calibration_frames(trained_on, rng),
        simulation.frames(rng, _SIMULATED_CALIBRATION_FRAMES, _SIMULATED_DEFECTS)
        if simulation
        else (),
    )
    views = list(calibration_views(frames, tile_px, rng))
    quantised = quantise(graph, views, network)
    in_int8 = CpuBackend(quantised, "INT8")

    note("Choosing thresholds.")
    manifest = _tuned(Detector(untuned, in_int8), set_aside, simulation)
    images = (example.load().image for example in set_aside)
    agreed = agreement(Detector(manifest, in_float), Detector(manifest, in_int8), images)
    if problem := objection(agreed, probe, in_int8):
        note(f"INT8 is not used: {problem}.")
        detector = Detector(_tuned(Detector(untuned, in_float), set_aside, simulation), in_float)
    else:
        graph, detector = quantised, Detector(replace(manifest, cpu_precision="INT8"), in_int8)

    figures = evaluate_frames(detector, (example.load() for example in set_aside), detector.names)
    scores = {**untuned.scores, "int8_agreement": agreed, "set_aside": figures}
    weights = save({name: value.contiguous() for name, value in network.state_dict().items()})
    return ModelFile(replace(detector.manifest, scores=scores), weights, *serialised(graph), probe)


def _tuned(
    detector: Detector, set_aside: Sequence[Example], simulation: Simulation | None
) -> Manifest:
    sightings, truth = [], []
    for example in set_aside:
        frame = example.load()
        sightings.append(detector.sight(frame.image, THRESHOLDS[0]))
        truth.append(frame.labels.as_detections())
    seen = (sightings, truth, len(detector.names))
    default = alunet_views(*seen) if detector.manifest.arch == ALUNET else None
    views, threshold = choose_operating_point(*seen, default)
    manifest = replace(detector.manifest, views=views, thresholds=[threshold] * len(detector.names))
    if simulation is None:
        return manifest
    detector = replace(detector, manifest=manifest)
    clean = simulation.frames(np.random.default_rng(1), _CLEAN_FRAMES, 0)
    marks = (detector.detect(frame.image) for frame in clean)
    return replace(manifest, thresholds=clear_of_clean_frames(manifest.thresholds, marks))
