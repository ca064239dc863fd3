"""The optimisation loop."""

import copy
import itertools
import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from timm.utils.model_ema import ModelEmaV3
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from models.errors import ModelError
from models.training.checkpoint import Checkpoint, History
from models.training.cpu_tuning import tune_for_cpu
from models.training.labels import LabelledFrame
from models.training.learner import Learner, set_rates
from models.training.sampling import CropSampler
from models.training.team import Member

_FRAME_MEMORY_BYTES = 2 << 30
_CHECKPOINT_EVERY_S = 30
_CURVE_POINTS, _SET_ASIDE_BATCHES = 20, 2
_NORM_BATCHES = 30
_GRADIENT_NORM = {"muon": 5.0, "adamw": 5.0, "sgd": 10.0}

_Batch = Sequence[Tensor]


@dataclass(frozen=True)
class Schedule:
    """Training ends after `steps` or `seconds`, whichever comes first."""

    steps: float = math.inf
    seconds: float = math.inf
    seed: int = 0
    pace: float = 1.0
    """Multiplies the learning rates."""
    settle_at: float = 0.7
    """The share of the schedule from which alunet's batch norm statistics are fixed."""


class _Crops(IterableDataset[list[NDArray[Any]]]):
    def __init__(
        self,
        sampler: CropSampler,
        targets: Callable[[Sequence[LabelledFrame]], list[NDArray[Any]]],
        seed: tuple[int, ...],
        memory_bytes: int,
    ) -> None:
        self._memory_bytes = memory_bytes
        self._sampler, self._targets, self._seed = sampler, targets, seed

    def __iter__(self) -> Iterator[list[NDArray[Any]]]:
        worker = get_worker_info()
        rng = np.random.default_rng((*self._seed, worker.id if worker else 0))
        for crops in self._sampler.batches(rng, self._memory_bytes):
            yield [np.stack([crop.image for crop in crops]), *self._targets(crops)]


@dataclass(frozen=True)
class Fitting:
    start: Learner
    sampler: CropSampler
    set_aside: CropSampler
    schedule: Schedule
    checkpoint: Checkpoint

    def run(self, member: Member, on_step: Callable[[float, float], None] | None = None) -> History:
        """Trains `start` in place, from the checkpoint if there is one.

        `on_step` is given the share of the schedule that is done, and the loss.
        """
        schedule, preset, device = self.schedule, self.sampler.preset, member.device
        learner = copy.deepcopy(self.start).train()
        learner.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        average = ModelEmaV3(learner, decay=0.9995, use_warmup=True, warmup_power=0.75)
        learner.hold_dear_layers()
        optimiser = learner.optimiser(preset, schedule.pace)
        if device.type == "cpu":
            tune_for_cpu(learner)
        parts: dict[str, Any] = {"learner": learner, "average": average, "optimiser": optimiser}
        history, shared = self.checkpoint.restore(parts), member.shared(learner)
        gain = preset.batch * learner.objective.sgd_gain if preset.optimiser == "sgd" else 1
        leads = member.rank == 0
        losses: list[float] = []
        held = list(
            itertools.islice(self._batches(self.set_aside, (0,), member, 0), _SET_ASIDE_BATCHES)
        )
        workers = min((os.cpu_count() or 1) // (2 * member.size), 6) if device.type == "cuda" else 0
        seed = (schedule.seed, history.step, member.rank)
        saved_at = time.monotonic()
        started_at = saved_at - history.spent_s
        for bgr, *targets in self._batches(self.sampler, seed, member, workers):
            history.spent_s = time.monotonic() - started_at
            done = member.agreed(
                min(max(history.step / schedule.steps, history.spent_s / schedule.seconds), 1)
            )
            if leads and losses and done * _CURVE_POINTS >= len(history.curve) + 1:
                history.curve.append(_point(history.step, losses, average.module, held))
                losses = []
            if done >= schedule.settle_at:  # also where a resumed run has no step left
                learner.settle()
            if done >= 1 and history.step > 0:
                break
            set_rates(optimiser, preset, done)
            loss = shared(bgr, targets)
            if not loss.isfinite():
                raise ModelError(f"training diverged at step {history.step}")
            optimiser.zero_grad()
            (gain * loss).backward()
            nn.utils.clip_grad_norm_(learner.parameters(), _GRADIENT_NORM[preset.optimiser])
            optimiser.step()
            history.step += 1
            average.update(learner, history.step)
            losses += [loss.item()] * leads
            if leads and time.monotonic() - saved_at > _CHECKPOINT_EVERY_S:
                saved_at = time.monotonic()
                self.checkpoint.save(parts, replace(history, spent_s=saved_at - started_at))
            if leads and on_step:
                on_step(done, losses[-1])
        if leads:
            self.checkpoint.save(parts, history)
            if learner.network.training:
                crops = self._batches(self.sampler, (schedule.seed,), member, 0)
                average.module.measure_norms(
                    bgr for bgr, *_ in itertools.islice(crops, _NORM_BATCHES)
                )
            self.start.load_state_dict(average.module.state_dict())
            self.start.eval()
        return history

    def _batches(
        self, sampler: CropSampler, seed: tuple[int, ...], member: Member, workers: int
    ) -> Iterator[_Batch]:
        crops = _Crops(
            sampler, self.start.objective.targets, seed, _FRAME_MEMORY_BYTES // member.size
        )
        on_gpu = member.device.type == "cuda"
        for batch in DataLoader(crops, batch_size=None, num_workers=workers, pin_memory=on_gpu):
            yield [part.to(member.device, non_blocking=True) for part in batch]


@torch.no_grad()
def _point(
    step: int, losses: list[float], average: nn.Module, held: list[_Batch]
) -> dict[str, float]:
    on_held = np.mean([average(bgr, targets).item() for bgr, *targets in held])
    figures = {"loss": np.mean(losses), "set_aside_loss": on_held}
    return {"step": step} | {k: round(float(v), 4) for k, v in figures.items() if np.isfinite(v)}
