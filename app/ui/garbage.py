"""Keeps Python's cycle collector on the window's thread.

By default it runs in whichever thread happens to allocate. A Qt object that is destroyed there
takes Qt's lock and then Python's, while the window's thread takes them the other way round, and
both stop for good.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QTimer

_EVERY_MS = 100


@contextmanager
def collected_on_this_thread() -> Iterator[None]:
    timer = QTimer(interval=_EVERY_MS)
    timer.timeout.connect(_collect_what_is_due)
    timer.start()
    gc.disable()
    try:
        yield
    finally:
        timer.stop()
        gc.enable()


def _collect_what_is_due() -> None:
    limits = zip(gc.get_count(), gc.get_threshold(), strict=True)
    if due := [generation for generation, (count, most) in enumerate(limits) if count > most]:
        gc.collect(due[-1])
