"""What every source delivers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from camera.images import Image


@dataclass(frozen=True)
class Frame:
    """One exposure of a profile. A frame that could not be had has a `fault` and no `image`."""

    part_id: str
    index: int
    """Counts from 0 within the profile."""
    last: bool
    image: Image | None
    offset_px: int | None = None
    """Of the left edge along the profile, from the first frame's. None when it is not known."""
    fault: str | None = None


class Source(Protocol):
    @property
    def kind(self) -> str:
        """Named on screen and in every record: `simulated` or `replay`."""

    def frames(self) -> Iterator[Frame]:
        """Profile after profile, each frame in order."""
