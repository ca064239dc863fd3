"""Image files as a source of frames."""

import os
from collections.abc import Iterator
from pathlib import Path

from camera.frame import Frame
from camera.images import ImageError, list_images, read_image


class Replay:
    """Plays a file or a folder once, in name order. A profile is named after its first file."""

    kind = "replay"

    def __init__(self, path: Path, frames_per_profile: int = 1) -> None:
        if not path.exists():
            raise ImageError(f"cannot replay {path}: there is no such file or folder")
        self._files = list_images(path)
        if not self._files:
            raise ImageError(f"cannot replay {path}: it holds no JPEG, PNG, BMP or TIFF files")
        self._root = path if path.is_dir() else path.parent
        self._per_profile = frames_per_profile

    def frames(self) -> Iterator[Frame]:
        for number, file in enumerate(self._files):
            index = number % self._per_profile
            part_id, last = self._name(self._files[number - index]), index == self._per_profile - 1
            try:
                frame = Frame(part_id, index, last, read_image(file))
            except ImageError as error:
                frame = Frame(part_id, index, last, None, fault=f"{self._name(file)}: {error}")
            yield frame

    def _name(self, file: Path) -> str:
        return os.fsencode(file.relative_to(self._root).as_posix()).decode(
            errors="backslashreplace"
        )
