"""Memory through which a frame passes to or from a child process."""

from multiprocessing.shared_memory import SharedMemory

import numpy as np
from numpy.typing import NDArray


class SharedBuffer:
    """The parent's side. It owns the memory, so a killed child leaves nothing behind."""

    def __init__(self) -> None:
        self._memory: SharedMemory | None = None

    def reserve(self, size: int) -> tuple[str, NDArray[np.uint8]]:
        """Its name and its bytes. Let go of the array before calling again or closing."""
        if self._memory is None or self._memory.size < size:
            self.close()
            self._memory = SharedMemory(create=True, size=size)
        return self._memory.name, np.ndarray(size, np.uint8, self._memory.buf)

    def close(self) -> None:
        if self._memory:
            self._memory.close()
            self._memory.unlink()
            self._memory = None


class AttachedBuffer:
    """The child's side."""

    def __init__(self) -> None:
        self._memory: SharedMemory | None = None

    def view(self, name: str) -> NDArray[np.uint8]:
        if self._memory is None or self._memory.name != name:
            self._memory = SharedMemory(name)
        return np.ndarray(self._memory.size, np.uint8, self._memory.buf)
