"""What every source delivers: each profile's start, its frames and its end.

Every frame shows the profile running from right to left, so its leading end is on the left.
Profiles may overlap, since a camera downstream sees one while the next has already started.
"""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from camera.faults import Fault
from camera.images import Image

DEFAULT_FACE = "top"
DEFAULT_MM_PER_PX = 0.1


@dataclass(frozen=True)
class Begin:
    profile: int
    """Ties the events of one profile together. It rises, and means nothing outside this run."""
    part_id: str
    plc_part_id: int | None = None
    """What stood in the PLC's register at the start, where the source keeps track of that."""
    setup: str | None = None
    """The key of the recipe for which the source was set up, where it needs one."""
    requested_recipe: int | None = None
    read_back: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The settings that each face's camera reported."""
    fault: Fault | None = None


@dataclass(frozen=True, eq=False)
class Frame:
    """One exposure of a profile. A frame that could not be had has a `fault` and no `image`."""

    profile: int
    face: str
    image: Image | None
    offset_px: float = 0
    """Of the left edge, from the profile's leading end."""
    columns: slice = field(default_factory=lambda: slice(None))
    """Those that lie between the profile's ends."""
    metal: slice = field(default_factory=lambda: slice(None))
    """Those that show metal even if the ends are a little off."""
    fault: Fault | None = None


@dataclass(frozen=True)
class End:
    """Profiles end in the order in which they began."""

    profile: int
    length_mm: float
    margin_mm: float = 0
    """How far beyond each end the frames must reach. If negative, how far they may fall short."""
    faults: tuple[Fault, ...] = ()
    at: float | None = None
    """When the line had shown all of it, by `time.monotonic`. None where there is no line."""


@dataclass(frozen=True)
class CameraHealth:
    frames: int = 0
    lost: int = 0
    incomplete: int = 0
    fault: Fault | None = None


@dataclass(frozen=True, eq=False)
class Status:
    """Comes several times a second from a source that cannot wait, whether or not bars pass."""

    cameras: Mapping[str, CameraHealth]
    faults: tuple[Fault, ...] = ()
    previews: Mapping[str, Image] = field(default_factory=dict)
    """What cameras see while no profile is before them."""
    at: float = field(default_factory=time.monotonic)


Event = Begin | Frame | End | Status


@dataclass(frozen=True)
class Layout:
    """What a source is, and how its frames are to be measured."""

    kind: str
    """Named on screen and in every record: `camera`, `simulated` or `replay`."""
    mm_per_px: Mapping[str, float]
    """For each face."""
    live: bool = False
    """Whether the line sets the pace. Otherwise the source waits for the station."""
    measured: bool = False
    """Whether positions are measured, or only assumed."""
    jitter_mm: float = 0
    """How far two consecutive frames may be from where they are said to be."""
    calibration: Mapping[str, object] = field(default_factory=dict)
    """Everything else that positions rest on, for the record."""


class Source(Protocol):
    @property
    def layout(self) -> Layout: ...

    def events(self) -> Iterator[Event]: ...
