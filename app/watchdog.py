"""Tells systemd that the station is alive, so that one that hangs is started again."""

import contextlib
import os
import re
import socket
import threading
from collections.abc import Callable, Iterator

_FEEDS_A_PERIOD = 4


@contextlib.contextmanager
def feeding_watchdog(progress: Callable[[], object]) -> Iterator[None]:
    """It is fed whenever `progress` gives another value than the time before."""
    address, period_us = os.environ.get("NOTIFY_SOCKET"), os.environ.get("WATCHDOG_USEC")
    if not (address and period_us):
        yield
        return
    over = threading.Event()

    def feed() -> None:
        last = progress()
        while not over.wait(int(period_us) / 1e6 / _FEEDS_A_PERIOD):
            if (now := progress()) != last:
                last = now
                with (
                    contextlib.suppress(OSError),
                    socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line,
                ):
                    line.sendto(b"WATCHDOG=1", re.sub("^@", "\0", address))

    threading.Thread(target=feed, name="watchdog", daemon=True).start()
    try:
        yield
    finally:
        over.set()
