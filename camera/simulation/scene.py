"""Clean metal, the belt beneath it and the light on both."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from camera.defects import Plane, smooth_noise
from camera.images import Image

_TEXTURE_PX = 768
_LIGHT_COLUMNS = 64
_PEAK = 2.5
"""In standard deviations. Unbounded, a rare streak of clean metal would equal a faint scratch."""


@dataclass(frozen=True)
class Finish:
    name: str
    bgr: tuple[int, int, int]
    grain: tuple[float, float]
    """Range of the texture's standard deviation, in grey levels."""
    grain_wh: tuple[float, float]
    grooves: tuple[int, int]


FINISHES = (
    Finish("mill", (168, 160, 156), (1.5, 3.0), (90, 1.6), (0, 3)),
    Finish("anodised silver", (172, 152, 146), (1.0, 2.2), (1.5, 1.5), (0, 4)),
    Finish("anodised bronze", (84, 112, 124), (1.2, 2.4), (1.8, 1.5), (1, 3)),
    Finish("white powder", (196, 184, 184), (0.8, 1.8), (3.0, 3.0), (0, 1)),
    Finish("sand-textured grey", (128, 124, 132), (5.0, 11.0), (3.4, 2.0), (0, 1)),
    Finish("blue-grey gloss", (138, 112, 98), (0.8, 2.0), (2.0, 2.0), (2, 6)),
)


class Scene:
    """One bar on the belt. The light stays with the camera; textures move with the bar."""

    def __init__(self, rng: Generator, frame_wh: tuple[int, int]) -> None:
        width, height = frame_wh
        self.finish = FINISHES[rng.integers(len(FINISHES))]
        self.grain = rng.uniform(*self.finish.grain)
        bar_px = int(height * rng.uniform(0.24, 0.55))
        top = int((height - bar_px) * rng.uniform(0.3, 0.8))
        self.rows = slice(top, top + bar_px)
        glare_x = rng.uniform(0.55, 0.9)
        self._belt = _lit_belt(rng, frame_wh, glare_x)
        self._shadow = _shadow(rng, min(int(height * 0.14), height - self.rows.stop))
        self._metal = _lit_metal(rng, self.finish, (width, bar_px), glare_x)
        self._metal_texture = _texture(rng, self.finish.grain_wh, self.grain)
        self._belt_texture = _texture(rng, (4.0, 2.2), rng.uniform(4, 13))
        self._sensor_noise = _texture(rng, (1, 1), 1.0)

    def expose(self, rng: Generator, offset_px: int, bars: Sequence[tuple[int, int]]) -> Image:
        """The frame after `offset_px` of travel, with metal between each pair of positions."""
        image = _textured(self._belt, self._belt_texture, offset_px, 0)
        metal = _textured(self._metal, self._metal_texture, offset_px, 0)
        for ends_px in bars:
            columns = slice(*(max(end - offset_px, 0) for end in ends_px))
            image[self.rows, columns] = metal[:, columns]
            shaded = image[self.rows.stop : self.rows.stop + len(self._shadow), columns]
            shaded[:] = shaded * self._shadow
        return _textured(image, self._sensor_noise, *rng.integers(_TEXTURE_PX, size=2))


def _texture(rng: Generator, cell_wh: tuple[float, float], deviation: float) -> NDArray[np.int8]:
    half = smooth_noise(rng, (_TEXTURE_PX // 2, _TEXTURE_PX), cell_wh)
    mirrored = np.hstack([half, half[:, ::-1]])  # so that streaks repeat without a seam
    levels = np.rint(np.clip(mirrored / mirrored.std(), -_PEAK, _PEAK) * deviation).astype(np.int8)
    return np.repeat(levels[..., None], 3, axis=2)


def _textured(image: Image, texture: NDArray[np.int8], x: int, y: int) -> Image:
    height, width = image.shape[:2]
    repeats = (-(-height // _TEXTURE_PX), -(-width // _TEXTURE_PX), 1)
    cover = np.tile(np.roll(texture, (-y, -x), axis=(0, 1)), repeats)[:height, :width]
    return np.asarray(cv2.add(image, cover, dtype=cv2.CV_8U), np.uint8)


def _glare(centre: float, spread: float) -> Plane:
    x = np.linspace(0, 1, _LIGHT_COLUMNS, dtype=np.float32)
    return np.asarray(np.exp(-(((x - centre) / spread) ** 2))[None, :, None])


def _enlarged(colours: NDArray[np.floating], wh: tuple[int, int]) -> Image:
    return np.asarray(cv2.resize(np.clip(colours, 0, 255).astype(np.uint8), wh), np.uint8)


def _lit_belt(rng: Generator, wh: tuple[int, int], glare_x: float) -> Image:
    teal = np.array([rng.uniform(165, 215), rng.uniform(185, 215), rng.uniform(15, 50)])
    y = np.linspace(0, 1, 48)[:, None, None]
    glare = _glare(glare_x, rng.uniform(0.12, 0.25)) * np.exp(-((y / 0.4) ** 2))
    colours = teal * (1.02 - rng.uniform(0.1, 0.3) * y)
    return _enlarged(colours + (236 - colours) * glare * rng.uniform(0.4, 0.95), wh)


def _shadow(rng: Generator, rows: int) -> Plane:
    fade = np.clip(np.linspace(0, 1, rows) / rng.uniform(0.2, 1), 0, 1) ** 2
    return (1 - rng.uniform(0.2, 0.7) * (1 - fade)).astype(np.float32)[:, None, None]


def _lit_metal(rng: Generator, finish: Finish, wh: tuple[int, int], glare_x: float) -> Image:
    rows = wh[1]
    y = np.arange(rows)
    section = 1 + rng.uniform(-0.12, 0.12) * (y / rows - 0.5)
    grooves = rng.uniform(0.1, 0.9, rng.integers(finish.grooves[0], finish.grooves[1] + 1)) * rows
    for at in grooves:
        half_px = rng.uniform(6, 16)
        section[y > at] *= rng.uniform(0.9, 1.08)
        section *= 1 - rng.uniform(0.3, 0.65) * np.exp(-(((y - at) / half_px) ** 4))
        section += rng.uniform(0.05, 0.3) * np.exp(-(((y - at - 1.4 * half_px) / 2.5) ** 2))
    section += rng.uniform(0, 0.4) * np.exp(-(((y - 3) / 2.5) ** 2))
    section *= 1 - 0.5 * np.exp(-(((y - rows) / 4) ** 2))
    colour = np.array(finish.bgr) * rng.uniform(0.88, 1.04) + rng.normal(0, 3, 3)
    light = 0.92 + rng.uniform(0.05, 0.18) * _glare(glare_x, rng.uniform(0.2, 0.45))
    # Kept clear of black and white, so that no defect loses its contrast to clipping.
    return _enlarged(np.clip(section[:, None, None] * light * colour, 25, 230), wh)
