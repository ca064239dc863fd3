"""Image files as a source of frames."""

import os
from collections.abc import Iterator
from pathlib import Path

from camera.faults import Fault, Reason
from camera.frame import DEFAULT_FACE, DEFAULT_MM_PER_PX, Begin, End, Event, Frame, Layout
from camera.images import ImageError, list_images, read_image
from camera.repeats import Repeats

_RAN_OUT = Fault(Reason.CUT_SHORT, "the files ran out before the end of the profile")


class Replay:
    """Plays a file or a folder once, in name order. A profile is named after its first file."""

    def __init__(
        self,
        path: Path,
        frames_per_profile: int = 1,
        face: str = DEFAULT_FACE,
        mm_per_px: float = DEFAULT_MM_PER_PX,
    ) -> None:
        if not path.exists():
            raise ImageError(f"cannot replay {path}: there is no such file or folder")
        self._files = list_images(path)
        if not self._files:
            raise ImageError(f"cannot replay {path}: it holds no JPEG, PNG, BMP or TIFF files")
        self._root = path if path.is_dir() else path.parent
        self._per_profile, self._face = frames_per_profile, face
        self.layout = Layout("replay", {face: mm_per_px})

    def events(self) -> Iterator[Event]:
        repeats = Repeats(1)
        for first in range(0, len(self._files), self._per_profile):
            files, end_px = self._files[first : first + self._per_profile], 0
            yield Begin(first, self._name(files[0]))
            for file in files:
                try:
                    image = read_image(file)
                except ImageError as error:
                    fault = Fault(Reason.FRAME_INCOMPLETE, f"{self._name(file)}: {error}")
                    yield Frame(first, self._face, None, end_px, fault=fault)
                    continue
                yield Frame(first, self._face, image, end_px, fault=repeats.check(image))
                end_px += image.shape[1]
            faults = (_RAN_OUT,) if len(files) < self._per_profile else ()
            yield End(first, end_px * self.layout.mm_per_px[self._face], faults=faults)

    def _name(self, file: Path) -> str:
        return os.fsencode(file.relative_to(self._root).as_posix()).decode(
            errors="backslashreplace"
        )
