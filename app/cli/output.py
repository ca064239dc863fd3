"""Results go to standard output and everything else to standard error, so JSON stands alone."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from camera.faults import Fault


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def say_faults(faults: Sequence[Fault]) -> None:
    say(f"Not ready: {'; '.join(fault.text for fault in faults)}." if faults else "Ready.")


def emit_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False), flush=True)


@contextmanager
def progress_bar(doing: str, shown: bool = True) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share that is done. Only a terminal shows the bar."""
    if not (shown and sys.stderr.isatty()):
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=1)
        yield lambda done: bar.update(task, completed=done)
