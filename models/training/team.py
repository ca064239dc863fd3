"""Several processes that train one network through PyTorch DDP, one for each GPU."""

import multiprocessing
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from torch import distributed, nn

from models.orphans import exit_with_parent

T = TypeVar("T")
_FAREWELL_S = 30


@dataclass(frozen=True)
class Member:
    """Rank 0 is the calling process, which reports progress and writes the checkpoints."""

    device: torch.device
    rank: int = 0
    size: int = 1

    def shared(self, learner: nn.Module) -> nn.Module:
        if self.size == 1:
            return learner
        gpus = [self.device.index] if self.device.type == "cuda" else None
        return nn.parallel.DistributedDataParallel(learner, gpus)

    def agreed(self, value: float) -> float:
        """Rank 0's value. Clocks differ, and all must stop on the same step."""
        if self.size == 1:
            return value
        carrier = torch.tensor(value, dtype=torch.float64, device=self.device)
        distributed.broadcast(carrier, 0)
        return carrier.item()


def as_team(
    lead: Callable[[Member], T], assist: Callable[[Member], object], device: str, size: int
) -> T:
    """Calls `lead` here and `assist` in each other process, and returns what `lead` does."""
    if size == 1:
        return lead(Member(torch.device(device)))
    with tempfile.TemporaryDirectory() as folder:
        meeting = Path(folder, "meeting").as_uri()
        spawn = multiprocessing.get_context("spawn").Process
        others = [
            spawn(target=_assist, args=(assist, device, rank, size, meeting))
            for rank in range(1, size)
        ]
        try:
            for process in others:
                process.start()
            with _joined(device, 0, size, meeting) as member:
                result = lead(member)
            for process in others:
                process.join(_FAREWELL_S)
            return result
        finally:
            for process in filter(lambda process: process.is_alive(), others):
                process.kill()
                process.join()


@contextmanager
def _joined(device: str, rank: int, size: int, meeting: str) -> Iterator[Member]:
    if sys.platform == "linux":  # all members are on this computer, so no port faces the network
        for name in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
            os.environ.setdefault(name, "lo")
    member = Member(
        torch.device(device, rank) if device == "cuda" else torch.device(device), rank, size
    )
    if device == "cuda":
        torch.cuda.set_device(member.device)
    backend = "nccl" if device == "cuda" and distributed.is_nccl_available() else "gloo"
    distributed.init_process_group(backend, meeting, world_size=size, rank=rank)
    threads = torch.get_num_threads()
    torch.set_num_threads(max(threads // size, 1))  # the members share the cores
    try:
        yield member
    finally:
        torch.set_num_threads(threads)
        distributed.destroy_process_group()


def _assist(
    work: Callable[[Member], object], device: str, rank: int, size: int, meeting: str
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent()
    with _joined(device, rank, size, meeting) as member:
        work(member)
