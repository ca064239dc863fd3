"""Packs a picture as a camera would."""

import re

import numpy as np

_ORDERS = {"RG": "RGGB", "GR": "GRBG", "GB": "GBRG", "BG": "BGGR"}
_DEPTHS = ("8", "10", "12", "16", "10p", "12p")
FORMATS = [
    *(
        colour + depth
        for colour in ("Mono", *(f"Bayer{order}" for order in _ORDERS))
        for depth in (*_DEPTHS, "10Packed", "12Packed")
    ),
    *(colour + depth for colour in ("RGB", "BGR") for depth in _DEPTHS),
    *("Mono14", "RGB10p32", "RGBa8", "BGRa8"),
]


def colour_bars(width, height, grey=False):
    """Squares of 8 px, each of a colour of its own."""
    squares = np.random.default_rng(0).integers(0, 256, (height // 8 + 1, width // 8 + 1, 3))
    image = squares.repeat(8, 0).repeat(8, 1)[:height, :width].astype(np.uint8)
    return np.dstack([image[..., 0]] * 3) if grey else image


def pack(image, name, padding=0):
    colour, bits, packing = re.fullmatch(r"(\D+)(\d+)(.*)", name).groups()
    planes = dict(zip("BGR", image.transpose(2, 0, 1), strict=True), a=image[..., 0])
    if colour.startswith("Bayer"):
        samples = np.empty(image.shape[:2], np.uint8)
        for (y, x), channel in zip(np.ndindex(2, 2), _ORDERS[colour[5:]], strict=True):
            samples[y::2, x::2] = planes[channel][y::2, x::2]
    else:
        samples = np.dstack([planes[channel] for channel in colour.replace("Mono", "G")])
    spare = int(bits) - 8
    noise = np.random.default_rng(1).integers(0, 1 << spare, samples.shape)
    values = (samples.astype(int) << spare | noise).reshape(len(image) if padding else 1, -1)
    return b"".join(_line(row.tolist(), int(bits), packing) + b"\xff" * padding for row in values)


def _line(values, bits, packing):
    if packing == "Packed":
        spare = bits - 8
        low = (1 << spare) - 1
        pairs = zip(values[::2], values[1::2], strict=True)
        return b"".join(bytes([a >> spare, a & low | (b & low) << 4, b >> spare]) for a, b in pairs)
    if packing == "p32":
        values, bits = (
            [r | g << 10 | b << 20 for r, g, b in np.reshape(values, (-1, 3)).tolist()],
            32,
        )
    elif not packing:
        bits = 8 if bits == 8 else 16
    stream = sum(value << index * bits for index, value in enumerate(values))
    return stream.to_bytes(-(-len(values) * bits // 8), "little")
