"""Reads ahead in a thread, through a bounded queue."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


def prefetch(items: Iterator[T], depth: int = 2) -> Generator[T, None, None]:
    """Yields `items`, none of which may be None, while up to `depth` more are being made."""
    with ThreadPoolExecutor(1, "prefetch") as thread:
        queue = deque(thread.submit(lambda: next(items, None)) for _ in range(depth))
        while (item := queue.popleft().result()) is not None:
            queue.append(thread.submit(lambda: next(items, None)))
            yield item
