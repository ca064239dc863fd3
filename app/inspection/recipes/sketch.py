"""Coarse measures of a frame, cheap enough for every frame and blind to single defects."""

from typing import Annotated

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import Base64Bytes, Field

from camera.images import Image

ROWS, BLOCKS = 96, 16
_SAMPLES_WH = (8, 4)
_FINE_COLUMNS = 640
_METAL_ROWS = 7
_STRIP_PX, _STRONGEST_EDGES = 16, 4
_NARROWEST_PX = 4

Sketch = NDArray[np.float32]
"""ROWS x BLOCKS x 3: the frame's mean colours."""
Packed = Annotated[Base64Bytes, Field(min_length=ROWS * BLOCKS * 3, max_length=ROWS * BLOCKS * 3)]


def packed(sketch: NDArray[np.floating]) -> bytes:
    return bytes(np.rint(sketch).astype(np.uint8).tobytes())


def unpacked(data: bytes) -> Sketch:
    return np.frombuffer(data, np.uint8).reshape(ROWS, BLOCKS, 3).astype(np.float32)


def blocks(width_px: int, columns: slice) -> dict[int, slice]:
    """The part of `columns` that lies in each block."""
    start, stop, _ = columns.indices(width_px)
    edges = np.linspace(0, width_px, BLOCKS + 1).astype(int).clip(start, max(stop, start)).tolist()
    parts = {block: slice(*edges[block : block + 2]) for block in range(BLOCKS)}
    return {block: part for block, part in parts.items() if part.stop - part.start >= _NARROWEST_PX}


def sketched(image: Image, parts: dict[int, slice]) -> Sketch:
    """One column of a sketch for each part."""
    return np.hstack([_averaged(image[:, part], 1, _SAMPLES_WH[0]) for part in parts.values()])


def sharpness(image: Image, parts: dict[int, slice]) -> float:
    """The steepest steps across the profile, as a share of the brightness.

    An extrusion's edges and grooves run its whole length. Averaging along them removes the
    sensor's noise, which a blurred lens leaves as sharp as ever.
    """
    strips = (image[:, part][:, :_STRIP_PX, 1] for part in parts.values())
    sections = np.array([strip.mean(axis=1, dtype=np.float32) for strip in strips])
    steps = np.abs(np.diff(sections, axis=1, prepend=sections[:, :1]))
    steepest = np.sort(steps, axis=1)[:, -_STRONGEST_EDGES:].mean(axis=1)
    return float(np.median(steepest / (sections.mean(axis=1) + 1)))


def unlike_belt(image: Image, belt: Sketch, contrast: float) -> NDArray[np.bool_]:
    """For evenly spaced columns, whether something other than the empty belt shows there."""
    columns = min(image.shape[1], _FINE_COLUMNS)
    difference = _averaged(image, columns, 1) - cv2.resize(belt, (columns, ROWS))
    without_texture = cv2.blur(difference, (1, _METAL_ROWS))
    return np.asarray(np.abs(without_texture).max(axis=0).max(axis=1) > contrast)


def _averaged(image: Image, columns: int, samples: int) -> Sketch:
    size = (columns * samples, ROWS * _SAMPLES_WH[1])
    sampled = cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT).astype(np.float32)
    return np.asarray(
        cv2.resize(sampled, (columns, ROWS), interpolation=cv2.INTER_AREA), np.float32
    )
