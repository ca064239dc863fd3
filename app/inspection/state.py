"""What the station shows of itself. Each state is immutable, so any thread may read it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from app.inspection.album import Overview
from app.inspection.defect import Defect
from app.inspection.setup import Setup
from app.verdict import Grade, Verdict
from camera.faults import Fault
from camera.frame import CameraHealth
from camera.images import Image

_RECENT = 30


@dataclass(frozen=True, eq=False)
class LiveFrame:
    image: Image | None
    part_id: str | None = None
    """None while no profile is before the camera."""
    at_mm: float = 0
    defects: Sequence[Defect] = ()
    fault: Fault | None = None
    detect_ms: float = 0


@dataclass(frozen=True)
class Result:
    part_id: str
    ended_at: datetime
    grade: Grade


@dataclass(frozen=True, eq=False)
class State:
    setup: Setup
    plc: str
    shadow: bool
    live: Mapping[str, LiveFrame] = field(default_factory=dict)
    cameras: Mapping[str, CameraHealth] = field(default_factory=dict)
    recent: tuple[Result, ...] = ()
    """Newest first."""
    overview: Overview | None = None
    """Of the newest result."""
    counts: Counter[Verdict] = field(default_factory=Counter)
    unrecorded: int = 0
    faults: tuple[Fault, ...] = ()
    """Why the station is not ready."""
    crash: str | None = None
    finished: bool = False

    def after(self, result: Result, overview: Overview | None) -> "State":
        counts = self.counts + Counter([result.grade.verdict])
        recent = (result, *self.recent)[:_RECENT]
        return replace(self, recent=recent, overview=overview, counts=counts)
