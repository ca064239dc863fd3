"""Only one station, or one restore, may write a data folder's records at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from app.errors import FolderInUseError
from app.store.database import as_store_error


@contextmanager
def owning(data_dir: Path) -> Iterator[None]:
    """The lock is the system's, so a crash leaves none behind."""
    with ExitStack() as stack:
        with as_store_error(f"use the data folder {data_dir}"):
            data_dir.mkdir(parents=True, exist_ok=True)
            lock = FileLock(data_dir / "station.lock", blocking=False, thread_local=False)
            try:
                stack.enter_context(lock)
            except Timeout as error:
                text = f"another station is using the data folder {data_dir}"
                raise FolderInUseError(text) from error
        yield
