"""A training run from end to end: labelled frames in, one model file out."""

import hashlib
import math
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from safetensors.torch import load

from models.errors import DatasetError, ModelError
from models.inference.loading import load_detector, use_gpu
from models.inference.manifest import Manifest
from models.inference.model_file import ModelFile
from models.networks.alunet import BACKBONE, AluNet
from models.training.dataset import Example, Split
from models.training.fitting import Checkpoint, Schedule, fit
from models.training.packaging import package
from models.training.sampling import BATCH, CropSampler, Simulation

_SET_ASIDE_SHARE, _SET_ASIDE_MAX = 0.15, 150
_FEWEST_LABELLED = 2
_FINE_TUNING_PACE = 0.2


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


def train_model(
    data: Split, settings: Settings, out: Path, device: str, progress: Progress
) -> Manifest:
    """Checkpoints lie beside `out` until it is written; the same call resumes from them."""
    notices: list[str] = []
    where = torch.device("cuda" if use_gpu(device, notices) else "cpu")
    for notice in notices:
        progress.note(notice)
    out.parent.mkdir(parents=True, exist_ok=True)
    simulation = settings.simulation
    names = list(simulation.names if simulation else data.names)
    trained_on, set_aside = divide(data.examples)
    # Reading every image now finds a damaged one before any time is spent.
    frame_px = max(math.prod(example.load().image.shape[:2]) for example in data.examples)
    sampler = CropSampler(trained_on, frame_px, settings.tile_px, simulation)
    epoch_steps = math.ceil(len(trained_on) * sampler.crops_per_frame / BATCH)
    schedule = Schedule(
        epoch_steps * (settings.epochs or math.inf),
        60 * (settings.minutes or math.inf),
        settings.seed,
    )
    if settings.start_from:
        schedule = replace(schedule, pace=_FINE_TUNING_PACE, settle_at=0)
    checkpoint = Checkpoint(out.with_name(out.name + ".checkpoint"), _run_id(data, settings))
    resuming = checkpoint.path.exists()
    torch.manual_seed(settings.seed)
    network = AluNet(len(names)) if resuming else _starting_network(names, settings.start_from)
    clean = sum(not len(example.rows) for example in data.examples)
    progress.note(
        f"{'Resuming' if resuming else 'Training'} on {len(trained_on)} frames, "
        f"with {len(set_aside)} set aside; {clean} have no labels and count as defect-free. "
        f"Device: {where.type.upper()}."
    )
    steps = fit(network, sampler, schedule, checkpoint, where, progress.step)
    training = {
        "frames": len(trained_on),
        "epochs": round(steps / epoch_steps, 1),
        "simulated_share": simulation.share if simulation else 0,
        "seed": settings.seed,
    }
    untuned = replace(
        Manifest.untuned("alunet", names, settings.tile_px), scores={"training": training}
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


def _run_id(data: Split, settings: Settings) -> str:
    share = settings.simulation.share if settings.simulation else 0
    examples = [
        (e.path.name, e.path.stat().st_size, np.round(e.rows, 6).tolist()) for e in data.examples
    ]
    described = (data.names, examples, replace(settings, simulation=None), share)
    return hashlib.sha256(ascii(described).encode()).hexdigest()


def _starting_network(names: list[str], start_from: Path | None) -> AluNet:
    if start_from is None:
        try:
            return AluNet(len(names), pretrained=True)
        except Exception as error:  # the hub client's exceptions share no base
            raise ModelError(
                f"cannot download timm/{BACKBONE} from huggingface.co ({type(error).__name__}); "
                "without a connection, start from a model file with --from"
            ) from error
    if load_detector(start_from, "cpu").manifest.arch != "alunet":
        raise ModelError(f"{start_from} is not an alunet model, so it cannot be fine-tuned")
    with zipfile.ZipFile(start_from) as archive:
        model = ModelFile.read(archive)
    network, weights = AluNet(len(names)), load(model.weights)
    for key in (
        "logits.weight",
        "logits.bias",
    ):  # classes carry over by name; new ones start afresh
        known = dict(zip(model.manifest.classes, weights[key], strict=True))
        fresh = zip(names, network.state_dict()[key], strict=True)
        weights[key] = torch.stack([known.get(name, row) for name, row in fresh])
    network.load_state_dict(weights)
    return network
