"""Recognises a frame that has been delivered before. A live sensor never repeats its noise."""

import zlib
from collections import deque

import numpy as np
from numpy.typing import NDArray

from camera.faults import Fault, Reason

FROZEN = Fault(Reason.FROZEN, "the frame is identical to an earlier one; the image may be frozen")
_SAMPLE_STEP = 61


class Repeats:
    def __init__(self, remembered: int) -> None:
        self._seen: deque[tuple[int, int]] = deque(maxlen=remembered)

    def check(self, pixels: NDArray[np.uint8]) -> Fault | None:
        # The sum feels every byte and the sample their order, in a fraction of a hash's time.
        data = pixels.reshape(-1)
        words = data[: len(data) // 8 * 8].view(np.uint64)
        digest = int(words.sum()), zlib.crc32(data[::_SAMPLE_STEP].tobytes())
        repeated = digest in self._seen
        self._seen.append(digest)
        return FROZEN if repeated else None
