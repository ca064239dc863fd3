"""Saves a run, so that the same command can take it up again."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from torch import nn

from models.errors import ModelError
from models.replacing import replacing

Parts = Mapping[str, nn.Module | torch.optim.Optimizer]


@dataclass
class History:
    step: int = 0
    spent_s: float = 0
    curve: list[dict[str, float]] = field(default_factory=list)
    """Now and then: the step, the mean loss since the last point, and that on set-aside crops."""


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: str
    """Identifies the data and settings; only the same run resumes from `path`."""

    def save(self, parts: Parts, history: History) -> None:
        states = {name: part.state_dict() for name, part in parts.items()}
        with replacing(self.path) as draft:
            torch.save({"run": self.run, "history": asdict(history), **states}, draft)

    def restore(self, parts: Parts) -> History:
        if not self.path.exists():
            return History()
        try:
            saved = torch.load(self.path, "cpu", weights_only=True)
        except Exception as error:  # torch has no one exception for a damaged file
            raise ModelError(f"{self.path} is damaged; delete it to start afresh") from error
        if saved.get("run") != self.run:
            raise ModelError(
                f"{self.path} is from training with other data or settings; "
                "repeat that command to resume it, or delete the file to start afresh"
            )
        try:
            for name, part in parts.items():
                part.load_state_dict(saved[name])
        except (KeyError, RuntimeError, ValueError) as error:
            raise ModelError(
                f"{self.path} is from another version of Alusight; delete it to start afresh"
            ) from error
        return History(**saved["history"])
