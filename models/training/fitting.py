"""The optimisation loop and its checkpoints."""

import copy
import math
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from timm.utils.model_ema import ModelEmaV3
from torch import nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from models.errors import ModelError
from models.networks.alunet import AluNet
from models.replacing import replacing
from models.training.cpu_tuning import tune_for_cpu
from models.training.loss import cell_targets, dense_loss
from models.training.sampling import CropSampler

_HEAD_RATE, _BACKBONE_RATE = 3e-3, 6e-4
_HEAD_WARM_UP, _BACKBONE_WARM_UP = 0.01, 0.08
_LEAST_VARIANCE = 0.05
_FRAME_MEMORY_BYTES = 2 << 30
_CHECKPOINT_EVERY_S = 30


@dataclass(frozen=True)
class Schedule:
    """Training ends after `steps` or `seconds`, whichever comes first."""

    steps: float = math.inf
    seconds: float = math.inf
    seed: int = 0
    pace: float = 1.0
    """Multiplies the learning rates."""
    settle_at: float = 0.7
    """The share of the schedule from which batch norm's statistics are fixed."""


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: str
    """Identifies the data and settings; only the same run resumes from `path`."""


class _Crops(IterableDataset[tuple[np.ndarray, ...]]):
    def __init__(self, sampler: CropSampler, seed: tuple[int, int]) -> None:
        self._sampler, self._seed = sampler, seed

    def __iter__(self) -> Iterator[tuple[np.ndarray, ...]]:
        worker = get_worker_info()
        rng = np.random.default_rng((*self._seed, worker.id if worker else 0))
        for crops in self._sampler.batches(rng, _FRAME_MEMORY_BYTES):
            rows = ((crop.image, *cell_targets(crop.labels, len(crop.image))) for crop in crops)
            yield tuple(map(np.stack, zip(*rows, strict=True)))


def fit(
    network: AluNet,
    sampler: CropSampler,
    schedule: Schedule,
    checkpoint: Checkpoint,
    device: torch.device,
    on_step: Callable[[float, float], None],
) -> int:
    """Trains `network` in place, from the checkpoint if there is one, and returns the steps taken.

    `on_step` is given the share of the schedule that is done, and the loss.
    """
    on_gpu = device.type == "cuda"
    learner = copy.deepcopy(network).train()
    learner.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = _optimiser(learner, schedule.pace)
    average = ModelEmaV3(learner, decay=0.998, use_warmup=True, warmup_power=0.75)
    if not on_gpu:
        tune_for_cpu(learner)
    parts: _Parts = {"network": learner, "average": average, "optimiser": optimiser}
    step, spent_s = _resume(checkpoint, parts)
    batches = DataLoader(
        _Crops(sampler, (schedule.seed, step)),
        batch_size=None,
        num_workers=min((os.cpu_count() or 1) // 2, 6) if on_gpu else 0,
        pin_memory=on_gpu,
    )
    bf16 = torch.cuda.is_bf16_supported(False) if on_gpu else torch.cpu._is_avx512_bf16_supported()
    saved_at = time.monotonic()
    started_at = saved_at - spent_s
    for bgr, *targets in batches:
        done = max(step / schedule.steps, (time.monotonic() - started_at) / schedule.seconds)
        if done >= 1 and step > 0:
            break
        _set_rates(optimiser, min(done, 1))
        if learner.training and done >= schedule.settle_at:
            _settle(learner)
        rgb = bgr.to(device, non_blocking=True).flip(-1).permute(0, 3, 1, 2) / 255
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            logits, log_reach = learner.cells(rgb)
        loss = dense_loss(logits, log_reach, [target.to(device) for target in targets])
        if not loss.isfinite():
            raise ModelError(f"training diverged at step {step}")
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(learner.parameters(), 5.0)
        optimiser.step()
        step += 1
        average.update(learner, step)
        if time.monotonic() - saved_at > _CHECKPOINT_EVERY_S:
            saved_at = time.monotonic()
            _save(checkpoint, parts, step, saved_at - started_at)
        on_step(done, loss.item())
    _save(checkpoint, parts, step, time.monotonic() - started_at)
    network.load_state_dict(average.module.state_dict())
    network.eval()
    return step


def _optimiser(network: AluNet, pace: float) -> torch.optim.AdamW:
    groups = [
        {
            "params": [
                parameter
                for name, parameter in network.named_parameters()
                if name.startswith("backbone") == backbone and (parameter.ndim > 1) == decays
            ],
            "weight_decay": 0.05 * decays,
            "peak": pace * (_BACKBONE_RATE if backbone else _HEAD_RATE),
            # The head settles first, so that its early noise does not wipe out the features.
            "warm_up": _BACKBONE_WARM_UP if backbone else _HEAD_WARM_UP,
        }
        for backbone in (True, False)
        for decays in (True, False)
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)


def _settle(network: AluNet) -> None:
    """From here on the network trains exactly as it will run.

    A channel that hardly ever fires has a running variance near zero, and is amplified hundreds
    of times when it does. Batch statistics hide that from the loss.
    """
    network.eval()
    for layer in network.backbone[-1].modules():
        if isinstance(layer, nn.BatchNorm2d) and layer.running_var is not None:
            layer.running_var.clamp_(min=_LEAST_VARIANCE * layer.running_var.median().item())


def _set_rates(optimiser: torch.optim.Optimizer, done: float) -> None:
    for group in optimiser.param_groups:
        rise = min(done / group["warm_up"] + 0.01, 1)
        group["lr"] = group["peak"] * rise * (0.51 + 0.49 * math.cos(math.pi * done))


_Parts = dict[str, nn.Module | torch.optim.Optimizer]


def _save(checkpoint: Checkpoint, parts: _Parts, step: int, spent_s: float) -> None:
    states = {name: part.state_dict() for name, part in parts.items()}
    with replacing(checkpoint.path) as draft:
        torch.save({"run": checkpoint.run, "step": step, "spent_s": spent_s, **states}, draft)


def _resume(checkpoint: Checkpoint, parts: _Parts) -> tuple[int, float]:
    if not checkpoint.path.exists():
        return 0, 0.0
    try:
        saved = torch.load(checkpoint.path, "cpu", weights_only=True)
    except Exception as error:  # torch has no one exception for a damaged file
        raise ModelError(f"{checkpoint.path} is damaged; delete it to start afresh") from error
    if saved.get("run") != checkpoint.run:
        raise ModelError(
            f"{checkpoint.path} is from training with other data or settings; "
            "repeat that command to resume it, or delete the file to start afresh"
        )
    for name, part in parts.items():
        part.load_state_dict(saved[name])
    return saved["step"], saved["spent_s"]
