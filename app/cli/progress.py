"""Training's progress: a bar on a terminal, and a line at every twentieth for a log file."""

from typing import Self

from rich.console import Console
from rich.progress import Progress

_LINES = 20
_SMOOTHING = 0.05


class TrainingProgress:
    def __init__(self) -> None:
        self._console = Console(
            stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True
        )
        self._bar = Progress(console=self._console, disable=not self._console.is_terminal)
        self._task = self._bar.add_task("Training", total=1)
        self._lines_printed = 0
        self._loss: float | None = None

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def note(self, message: str) -> None:
        self._console.print(message)

    def step(self, done: float, loss: float) -> None:
        self._loss = loss if self._loss is None else self._loss + _SMOOTHING * (loss - self._loss)
        self._bar.update(self._task, completed=done, description=f"Training, loss {self._loss:.3f}")
        if self._bar.disable and int(done * _LINES) > self._lines_printed:
            self._lines_printed = int(done * _LINES)
            self.note(f"Training: {done:.0%}, loss {self._loss:.3f}")
