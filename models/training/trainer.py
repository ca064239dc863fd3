"""A training run from end to end: labelled frames in, one model file out."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np
import torch

from models.errors import DatasetError, ModelError
from models.inference.loading import use_gpu
from models.inference.manifest import Manifest
from models.networks.architecture import ALUNET, HEADS, Architecture
from models.training.checkpoint import Checkpoint
from models.training.datasets.example import Example
from models.training.datasets.splits import Split
from models.training.fitting import Fitting, Schedule
from models.training.learner import Learner, objective_for
from models.training.packaging import package
from models.training.presets import preset_for
from models.training.sampling import CropSampler, Simulation
from models.training.starting import Source, fit_anchors, fresh_network, take_weights
from models.training.team import as_team

_SET_ASIDE_SHARE, _SET_ASIDE_MAX = 0.15, 150
_FEWEST_LABELLED = 2
_FINE_TUNING_PACE, _FINE_TUNING_SHARE = 0.2, 0.9


class Progress(Protocol):
    def note(self, message: str) -> None: ...

    def step(self, done: float, loss: float) -> None: ...


@dataclass(frozen=True)
class Settings:
    tile_px: int
    minutes: float | None
    epochs: int | None
    """An epoch draws as many pixels as the training frames hold."""
    seed: int = 0
    start_from: Path | None = None
    simulation: Simulation | None = None
    arch: str | None = None
    """Default: that of `start_from`, or else alunet."""
    preset: str = "default"
    backbone: Path | None = None
    processes: int | None = None
    """Default: one for each GPU, or one on the CPU."""
    shared_tiles: bool = False


def train_model(
    data: Split, settings: Settings, out: Path, device: str, progress: Progress
) -> Manifest:
    """Checkpoints lie beside `out` until it is written; the same call resumes from them."""
    notices = list(data.notes)
    where = "cuda" if use_gpu(device, notices) else "cpu"
    for notice in notices:
        progress.note(notice)
    gpus = torch.cuda.device_count() if where == "cuda" else None
    processes = settings.processes or gpus or 1
    if gpus and processes > gpus:
        raise ModelError(f"{processes} processes need as many GPUs, and there are {gpus}")
    out.parent.mkdir(parents=True, exist_ok=True)
    source = Source.read(settings.start_from) if settings.start_from else None
    architecture = _architecture(settings, source)
    simulation, preset = settings.simulation, preset_for(settings.preset, architecture)
    names = list(simulation.names if simulation else data.names)
    trained_on, set_aside = divide(data.examples) if preset.augment else [data.examples] * 2
    frame_px = max(math.prod(example.wh) for example in data.examples)
    sampler = CropSampler(trained_on, frame_px, settings.tile_px, simulation, preset)
    epoch_steps = math.ceil(len(trained_on) * sampler.crops_per_frame / (preset.batch * processes))
    checkpoint = Checkpoint(out.with_name(out.name + ".checkpoint"), _run_id(data, settings))
    resuming = checkpoint.path.exists()
    torch.manual_seed(settings.seed)
    if source or resuming:
        network = architecture.build(len(names))
    else:
        network = fresh_network(architecture, len(names), settings.backbone)
    known_share = take_weights(network, names, source) if source else 0
    if source:
        progress.note(f"{known_share:.0%} of the network's weights come from {source.file.name}.")
    if not resuming:
        fit_anchors(network, sampler, source)
    schedule = Schedule(
        epoch_steps * (settings.epochs or math.inf),
        60 * (settings.minutes or math.inf),
        settings.seed,
    )
    if known_share >= _FINE_TUNING_SHARE:
        schedule = replace(schedule, pace=_FINE_TUNING_PACE, settle_at=0)
    clean = sum(not len(example.rows) for example in data.examples)
    progress.note(
        f"{'Resuming' if resuming else 'Training'} on {len(trained_on)} frames, "
        f"with {len(set_aside) * preset.augment} set aside; {clean} have no labels and count as "
        f"defect-free. Network: {architecture.name}. Device: {where.upper()}"
        + (f", in {processes} processes." if processes > 1 else ".")
    )
    learner = Learner(network, objective_for(architecture, network))
    held = replace(sampler, examples=set_aside[:: math.ceil(len(set_aside) / 32)], simulation=None)
    fitting = Fitting(learner, sampler, held, schedule, checkpoint)
    history = as_team(partial(fitting.run, on_step=progress.step), fitting.run, where, processes)
    training = {
        "frames": len(trained_on),
        "epochs": round(history.step / epoch_steps, 1),
        "minutes": round(history.spent_s / 60, 1),
        "preset": settings.preset,
        "simulated_share": simulation.share if simulation else 0,
        "seed": settings.seed,
        "curve": [
            {"epoch": round(point.pop("step") / epoch_steps, 2), **point} for point in history.curve
        ],
    }
    untuned = replace(
        Manifest.untuned(architecture.name, names, settings.tile_px),
        scores={"training": training},
        weighted_nms=architecture.one_of(HEADS) is not None,
        shared_tiles=settings.shared_tiles,
    )
    model = package(network, untuned, trained_on, set_aside, simulation, progress.note)
    model.write(out)
    checkpoint.path.unlink()
    return model.manifest


def divide(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Into frames to train on, and frames set aside evenly from every class."""
    labelled = sum(len(example.rows) > 0 for example in examples)
    if labelled < _FEWEST_LABELLED:
        raise DatasetError(
            "training needs two labelled frames or more, so that one can be set aside"
        )
    by_class = sorted(examples, key=lambda example: example.rows[:, 0].min(initial=math.inf))
    picked: set[int] = set()
    for start, size in ((0, labelled), (labelled, len(examples) - labelled)):
        count = min(round(_SET_ASIDE_SHARE * size), _SET_ASIDE_MAX) or int(start == 0)
        picked.update(start + int((n + 0.5) * size / count) for n in range(count))
    kept = [example for index, example in enumerate(by_class) if index not in picked]
    return kept, [by_class[index] for index in sorted(picked)]


def _architecture(settings: Settings, source: Source | None) -> Architecture:
    if settings.arch or not source:
        architecture = Architecture.named(settings.arch or ALUNET)
    else:
        architecture = source.own_architecture()
    if settings.backbone and (source or architecture.family != ALUNET):
        raise ModelError("--backbone is only for an alunet that starts from no other model")
    if settings.shared_tiles and architecture.family != ALUNET:
        raise ModelError("--shared-tiles is only for alunet")
    return architecture


def _run_id(data: Split, settings: Settings) -> str:
    share = settings.simulation.share if settings.simulation else 0
    examples = [
        (e.path.name, e.path.stat().st_size, np.round(e.rows, 6).tolist()) for e in data.examples
    ]
    described = (data.names, examples, replace(settings, simulation=None), share)
    return hashlib.sha256(ascii(described).encode()).hexdigest()
