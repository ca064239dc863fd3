"""Turns a camera's buffer into 8-bit BGR. Formats go by their GenICam (PFNC) names."""

import re
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from camera.faults import SettingError
from camera.images import Image

_NAME = re.compile(r"(Mono|Bayer(?:RG|GR|GB|BG)|RGBa?|BGRa?)(8|10|12|14|16)(|p|p32|Packed)")
_COLOURS = {  # samples a pixel, and the conversion. OpenCV's two-letter Bayer names are not PFNC's.
    "Mono": (1, cv2.COLOR_GRAY2BGR),
    "BayerRG": (1, cv2.COLOR_BayerRGGB2BGR),
    "BayerGR": (1, cv2.COLOR_BayerGRBG2BGR),
    "BayerGB": (1, cv2.COLOR_BayerGBRG2BGR),
    "BayerBG": (1, cv2.COLOR_BayerBGGR2BGR),
    "RGB": (3, cv2.COLOR_RGB2BGR),
    "BGR": (3, None),
    "RGBa": (4, cv2.COLOR_RGBA2BGR),
    "BGRa": (4, cv2.COLOR_BGRA2BGR),
}
_PACKINGS = {  # the bytes in a group, and the bit at which each sample's top 8 bits start in it
    "8": (1, (0,)),
    "10": (2, (2,)),
    "12": (2, (4,)),
    "14": (2, (6,)),
    "16": (2, (8,)),
    "10p": (5, (2, 12, 22, 32)),
    "12p": (3, (4, 16)),
    "10p32": (4, (2, 12, 22)),
    "10Packed": (3, (0, 16)),
    "12Packed": (3, (0, 16)),
}


@dataclass(frozen=True)
class PixelFormat:
    channels: int
    conversion: int | None
    group_bytes: int
    top_bits: tuple[int, ...]

    @staticmethod
    @cache
    def named(name: str) -> "PixelFormat":
        parts = _NAME.fullmatch(name)
        if not parts or parts[2] + parts[3] not in _PACKINGS:
            raise SettingError(
                f"the pixel format {name} is not supported; choose a Mono, Bayer, RGB or BGR one"
            )
        return PixelFormat(*_COLOURS[parts[1]], *_PACKINGS[parts[2] + parts[3]])

    def size(self, pixels: int) -> int:
        """The bytes that hold so many pixels."""
        return -(-pixels * self.channels * self.group_bytes // len(self.top_bits))


@dataclass(frozen=True, eq=False)
class RawImage:
    data: NDArray[np.uint8]
    pixel_format: str
    wh: tuple[int, int]
    padding: int = 0
    """Bytes after each line."""

    @property
    def size(self) -> int:
        """The bytes of `data` that a whole image takes."""
        lines, line_bytes = self._lines()
        return lines * (line_bytes + self.padding) - self.padding

    def decode(self) -> Image:
        """Deeper samples keep their top 8 bits."""
        layout, (width, height) = PixelFormat.named(self.pixel_format), self.wh
        lines, line_bytes = self._lines()
        rows = np.ndarray(
            (lines, line_bytes), np.uint8, self.data, 0, (line_bytes + self.padding, 1)
        )
        samples = rows if layout.group_bytes == 1 else _top_bytes(rows, layout)
        used = samples[:, : width * height * layout.channels // lines]
        pixels = np.ascontiguousarray(used).reshape(height, width, layout.channels)
        if layout.conversion is None:
            return pixels
        return np.asarray(cv2.cvtColor(pixels, layout.conversion), np.uint8)

    def _lines(self) -> tuple[int, int]:
        """Without padding, packed samples run on from line to line, as if there were only one."""
        layout, (width, height) = PixelFormat.named(self.pixel_format), self.wh
        return (height, layout.size(width)) if self.padding else (1, layout.size(width * height))


def _top_bytes(rows: NDArray[np.uint8], layout: PixelFormat) -> NDArray[np.uint8]:
    if short := -rows.shape[1] % layout.group_bytes:
        rows = np.pad(rows, ((0, 0), (0, short)))
    groups = rows.reshape(len(rows), -1, layout.group_bytes)
    samples = np.empty((*groups.shape[:2], len(layout.top_bits)), np.uint8)
    for sample, start in enumerate(layout.top_bits):
        byte, bit = divmod(start, 8)
        low = groups[..., byte]
        samples[..., sample] = low >> bit | groups[..., byte + 1] << (8 - bit) if bit else low
    return samples.reshape(len(rows), -1)
