"""The frames and the clock that the speed benchmarks share."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from camera.images import Image, list_images, read_image
from camera.pixels import RawImage
from camera.simulation.line import SimulatedLine

_WARM_UP_FRAMES = 3
_Frame = TypeVar("_Frame")


def frames_of(folder: Path | None, count: int) -> list[Image]:
    """Simulated ones, without a folder."""
    if folder:
        return [read_image(file) for file in list_images(folder)[:count]]
    return [SimulatedLine().profile(number).frame(1) for number in range(count)]


def times_ms(work: Callable[[_Frame], object], frames: Sequence[_Frame]) -> list[float]:
    """For each frame, after a few to warm up."""
    times = []
    for frame in [*frames[:_WARM_UP_FRAMES], *frames]:
        started = time.perf_counter()
        work(frame)
        times.append(1000 * (time.perf_counter() - started))
    return times[-len(frames) :]


def as_bayer(image: Image) -> RawImage:
    """What a colour sensor would have sent."""
    mosaic = image[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = image[::2, ::2, 2], image[1::2, 1::2, 0]
    return RawImage(np.ravel(mosaic), "BayerRG8", (image.shape[1], image.shape[0]))
