"""What the station shows of itself. Each state is immutable, so any thread may read it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from app.inspection.defect import Defect
from app.inspection.setup import Setup
from app.verdict import Grade, Verdict
from camera.faults import Fault
from camera.frame import CameraHealth
from camera.images import Image


@dataclass(frozen=True, eq=False)
class LiveFrame:
    image: Image | None
    part_id: str | None = None
    """None while no profile is before the camera."""
    at_mm: float = 0
    defects: Sequence[Defect] = ()
    fault: Fault | None = None
    detect_ms: float = 0


@dataclass(frozen=True, eq=False)
class Passing:
    """As much of a profile as has been seen. A defect in two frames is there twice."""

    part_id: str
    reached_mm: Mapping[str, float] = field(default_factory=dict)
    defects: Sequence[Defect] = ()


@dataclass(frozen=True, eq=False)
class Result:
    part_id: str
    grade: Grade
    length_mm: float = 0
    defects: Sequence[Defect] = ()
    """The deciding one first."""
    faults: Sequence[Fault] = ()
    check_bar: bool = False

    @property
    def proves_the_chain(self) -> bool:
        """Of a check bar: it was inspected whole, and rejected for its known defects."""
        return self.grade.verdict is Verdict.REJECT and not self.faults


@dataclass(frozen=True, eq=False)
class State:
    setup: Setup
    plc: str
    shadow: bool
    live: Mapping[str, LiveFrame] = field(default_factory=dict)
    cameras: Mapping[str, CameraHealth] = field(default_factory=dict)
    passing: Passing | None = None
    """The profile that is next to get its verdict."""
    last: Result | None = None
    counts: Counter[Verdict] = field(default_factory=Counter)
    unrecorded: int = 0
    faults: tuple[Fault, ...] = ()
    """Why the station is not ready."""
    free_mb: float | None = None
    unsaved_frames: int = 0
