"""Finds, decodes and writes image files."""

import io
import os
import warnings
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image
import simplejpeg
from numpy.typing import NDArray

Image = NDArray[np.uint8]
"""Height x width x 3, blue first."""

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff")
MAX_PIXELS = 100_000_000
MAX_FILE_BYTES = 1 << 30

_FORMATS = ("JPEG", "PNG", "BMP", "TIFF")
_UNSHIFTED_BITS = 14
_EXIF_ORIENTATION = 0x0112
_UPRIGHT = {  # EXIF orientation: (swap the axes, then step down the rows, step along the columns)
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


class ImageError(Exception):
    """A file is not a whole, readable image. The message gives the cause."""


def list_images(path: Path) -> list[Path]:
    """The images in and below a folder, in name order. Any other path stands for itself."""
    return [file for file in list_files(path) if file == path or file.suffix.lower() in SUFFIXES]


def list_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files: list[Path] = []
    visited: set[Path] = set()
    for name, subfolders, names in os.walk(path, onerror=_unlistable, followlinks=True):
        folder = Path(name)
        if folder.resolve() in visited:  # links can lead in a circle
            subfolders.clear()
            continue
        visited.add(folder.resolve())
        subfolders.sort()
        files += (folder / name for name in names if not name.startswith("._"))
    return sorted(files)


def read_image(path: Path) -> Image:
    """Decodes a file to 8-bit BGR, the right way up. Alpha is dropped; 16 bits keep the top 8."""
    try:
        size = path.stat().st_size
        if size == 0:
            raise ImageError("the file is empty")
        if size > MAX_FILE_BYTES:
            raise ImageError(f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        data = path.read_bytes()
    except OSError as error:
        raise ImageError(f"the file cannot be read: {error.strerror}") from error
    return decode_image(data)


def decode_image(data: bytes) -> Image:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _decode(data)
    except PIL.UnidentifiedImageError as error:
        raise ImageError("not a JPEG, PNG, BMP or TIFF image") from error
    except PIL.Image.DecompressionBombError as error:
        raise _too_large() from error
    except (OSError, ValueError, SyntaxError, TypeError, cv2.error) as error:
        raise ImageError(f"the image is truncated or damaged: {error}") from error


def encode_jpeg(image: Image, quality: int = 90) -> bytes:
    return bytes(simplejpeg.encode_jpeg(np.ascontiguousarray(image), quality, "BGR", "420"))


def _unlistable(error: OSError) -> None:
    raise ImageError(f"the folder {error.filename} cannot be read: {error.strerror}")


def _too_large() -> ImageError:
    return ImageError(f"the image is larger than the limit of {MAX_PIXELS // 10**6} megapixels")


def _decode(data: bytes) -> Image:
    header = PIL.Image.open(io.BytesIO(data), formats=_FORMATS)
    if header.width * header.height > MAX_PIXELS:
        raise _too_large()
    if header.format in ("JPEG", "MPO"):
        # OpenCV and Pillow paint over damage in a JPEG; libjpeg-turbo's strict mode reports it.
        image: Image = simplejpeg.decode_jpeg(data, "BGR", strict=True)
        swap, down, along = _UPRIGHT.get(header.getexif().get(_EXIF_ORIENTATION, 1), (False, 1, 1))
        return np.ascontiguousarray((image.swapaxes(0, 1) if swap else image)[::down, ::along])
    if getattr(header, "is_animated", False):
        raise ImageError("the file holds several images; save each as a file of its own")
    if header.mode in ("F", "I"):
        raise ImageError("signed and 32-bit pixels are not supported; save with 8 or 16 bits")
    decoded = cv2.imdecode(
        np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_BGR | cv2.IMREAD_ANYDEPTH
    )
    if decoded is None:
        raise ImageError("the image is truncated or damaged")
    return np.asarray(decoded if decoded.dtype == np.uint8 else _top_byte(decoded), np.uint8)


def _top_byte(pixels: NDArray[Any]) -> NDArray[Any]:
    # Stretching such a file could just as well turn an unlit frame into a plausible one.
    if (bits := int(pixels.max()).bit_length()) <= _UNSHIFTED_BITS:
        raise ImageError(
            f"the image uses only {bits} of its 16 bits, so it is dark or not scaled; "
            "save it with 8 bits, or shifted to fill 16"
        )
    return np.asarray(pixels >> 8)
