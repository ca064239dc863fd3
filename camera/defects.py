"""Renders surface defects as changes in grey level, to be added to any metal."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from camera.images import Image

Plane = NDArray[np.floating]

FAINTEST = 12.0
_STRONGEST = 110.0
_GRAIN_MARGIN = 5.0


@dataclass(frozen=True)
class Mark:
    """A rendered defect. `shade` is added to every channel and fills the defect's box."""

    kind: str
    shade: Plane
    half_axes_px: Plane
    """Two vectors from the centre to the defect's sides, which slant where the defect does."""

    @property
    def contrast(self) -> float:
        return float(np.abs(self.shade).max())

    def draw(self, image: Image, x: int, y: int) -> None:
        """Adds the mark to `image` with its top left corner at (x, y); it may overhang."""
        region = image[max(y, 0) : max(y + self.shade.shape[0], 0)][
            :, max(x, 0) : max(x + self.shade.shape[1], 0)
        ]
        shade = self.shade[max(-y, 0) :, max(-x, 0) :][: region.shape[0], : region.shape[1]]
        region[:] = np.clip(np.rint(region + shade[..., None]), 0, 255)


def render_mark(
    kind: str,
    rng: Generator,
    room_wh: tuple[int, int],
    grain: float,
    faintest: float = FAINTEST,
    faint_share: float = 0.0,
) -> Mark:
    """A defect of random size and contrast that fits `room_wh`.

    `grain` is the standard deviation of the surface's own texture. The contrast stays at five
    times that or more, since a fainter speck could not be told from the grain by any means.
    `faint_share` of the marks are kept close to that floor, where training needs them most.
    """
    shape, half_axes = _SHAPES[kind](rng, room_wh)
    floor = min(max(faintest, _GRAIN_MARGIN * grain), _STRONGEST)
    contrast = max(floor, _log_uniform(rng, 0.8 * floor, _STRONGEST))
    if rng.random() < faint_share:
        contrast = min(contrast, floor * rng.uniform(1, 1.3))
    shade = shape * np.float32(contrast / np.abs(shape).max())
    if half_axes is None:
        half_axes = np.diag(shade.shape[::-1]) / 2
    return Mark(kind, shade.astype(np.float32), half_axes.astype(np.float32))


def smooth_noise(rng: Generator, wh: tuple[int, int], cell_wh: tuple[float, float]) -> Plane:
    """Noise of about unit variance whose features are `cell_wh` in size."""
    coarse = (int(wh[1] / cell_wh[1]) + 2, int(wh[0] / cell_wh[0]) + 2)
    noise = rng.standard_normal(coarse, dtype=np.float32)
    return np.asarray(cv2.resize(noise, wh, interpolation=cv2.INTER_CUBIC), np.float32)


_Shape = tuple[Plane, Plane | None]


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _size(rng: Generator, low: float, high: float, room: int) -> int:
    return min(round(_log_uniform(rng, low, high)), room)


def _grid(w: int, h: int) -> tuple[Plane, Plane]:
    """Pixel centres from -1 to 1, as a row of x and a column of y."""
    x, y = ((2 * np.arange(n, dtype=np.float32) + 1) / n - 1 for n in (w, h))
    return x[None], y[:, None]


def _blob(rng: Generator, w: int, h: int, sharpness: float) -> Plane:
    x, y = _grid(w, h)
    ragged = np.hypot(x, y) + 0.08 * smooth_noise(rng, (w, h), (w / 3, h / 3))
    return np.asarray(np.clip((1.1 - ragged) * sharpness, 0, 1), np.float32)


def _sign(rng: Generator, bright_share: float = 0.5) -> int:
    return 1 if rng.random() < bright_share else -1


def _dirt_spot(rng: Generator, room: tuple[int, int]) -> _Shape:
    w = _size(rng, 6, 48, room[0])
    h = min(max(6, round(w * rng.uniform(0.6, 1.4))), room[1])
    spot = _blob(rng, w, h, rng.uniform(3, 6))
    if w >= 8 and rng.random() < 0.4:  # a grain under the coating: lit on one side
        x, y = _grid(w, h)
        light = rng.uniform(0, 2 * np.pi)
        return spot * np.tanh(3 * (x * np.cos(light) + y * np.sin(light))), None
    return spot * _sign(rng, 0.2), None


def _impact(rng: Generator, room: tuple[int, int]) -> _Shape:
    w = _size(rng, 20, 240, room[0])
    h = min(max(10, round(w * rng.uniform(0.15, 0.6))), room[1])
    torn = smooth_noise(rng, (w, h), (rng.uniform(3, 14), rng.uniform(2, 5)))
    return _blob(rng, w, h, 4) * np.tanh(torn + 0.8 * _sign(rng, 0.7)), None


def _powder_bulge(rng: Generator, room: tuple[int, int]) -> _Shape:
    w = _size(rng, 90, 1000, room[0])
    h = _size(rng, 60, min(w, 260), room[1])
    lump_px = rng.uniform(18, 45)
    height = smooth_noise(rng, (w, h), (lump_px * rng.uniform(1, 2.5), lump_px))
    height += 0.3 * smooth_noise(rng, (w, h), (lump_px, lump_px / 2))
    x, y = _grid(w, h)
    outline = np.clip(1 - x**4 - y**4, 0, 1) ** 2
    return np.gradient((height + 2) * outline, axis=0), None


def _coating_crack(rng: Generator, room: tuple[int, int]) -> _Shape:
    w = room[0] if rng.random() < 0.5 else _size(rng, 300, 2000, room[0])
    h = _size(rng, 70, 420, room[1])
    count = int(w * h / rng.uniform(120, 500)) + 1
    step = rng.normal(0, rng.uniform(3, 6), (count, 1, 2)) + rng.normal(0, 2, (count, 4, 2))
    paths = rng.uniform(0, (w, h), (count, 1, 2)) + step.cumsum(axis=1)
    lines = np.zeros((h, w), np.uint8)
    cv2.polylines(lines, list(paths.astype(np.int32)), False, 255, 1, cv2.LINE_AA)
    crazing = lines.astype(np.float32)
    return (crazing - 0.7 * np.roll(crazing, 2, axis=0)) * _sign(rng, 0.7), None


def _transverse_dent(rng: Generator, room: tuple[int, int]) -> _Shape:
    w, h = _size(rng, 70, 400, room[0]), _size(rng, 200, 900, room[1])
    x, y = _grid(w, h)
    fold = np.clip(x + rng.uniform(-0.15, 0.15) * y, -1, 1)
    slopes = np.tanh(fold * rng.uniform(4, 20)) * (1 - fold**2)
    return slopes * np.clip((1 - np.abs(y)) * 6, 0, 1) * _sign(rng), None


def _scratch(rng: Generator, room: tuple[int, int]) -> _Shape:
    thickness = int(rng.integers(2, 6))
    angle = rng.normal(0, 0.04) if rng.random() < 0.5 else rng.uniform(-np.pi / 2, np.pi / 2)
    along = np.array([np.cos(angle), np.sin(angle)])
    fits = ((np.array(room) - thickness - 2) / (np.abs(along) + 1e-6)).min()
    half = along * min(_log_uniform(rng, 50, 3000), fits) / 2
    w, h = (2 * np.abs(half) + thickness + 2).astype(int)
    line = np.zeros((h, w), np.uint8)
    ends = np.array([w - 1, h - 1]) / 2 + np.array([-half, half])
    cv2.polylines(line, [ends.round().astype(np.int32)], False, 255, thickness, cv2.LINE_AA)
    depth = np.clip(0.85 + 0.1 * smooth_noise(rng, (w, h), (40, 40)), 0.6, 1)
    across = np.array([-along[1], along[0]]) * (thickness / 2 + 1)
    return line * depth * _sign(rng, 0.7), np.array([half, across])


_SHAPES: dict[str, Callable[[Generator, tuple[int, int]], _Shape]] = {
    "impact": _impact,
    "powder_bulge": _powder_bulge,
    "dirt_spot": _dirt_spot,
    "coating_crack": _coating_crack,
    "transverse_dent": _transverse_dent,
    "scratch": _scratch,
}
KINDS = tuple(_SHAPES)
