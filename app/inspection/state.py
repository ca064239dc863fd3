"""What the station shows of itself. Each state is immutable, so any thread may read it."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime

from app.inspection.assembly import Profile
from app.inspection.detector_process import DetectorInfo
from app.inspection.grading import Defect, Grade, Verdict
from camera.frame import Frame

_RECENT = 30


@dataclass(frozen=True)
class LiveFrame:
    frame: Frame
    defects: list[Defect]
    fault: str | None
    detect_ms: float


@dataclass(frozen=True)
class Result:
    part_id: str
    ended_at: datetime
    grade: Grade
    profile: Profile


@dataclass(frozen=True)
class State:
    source: str
    detector: DetectorInfo
    live: LiveFrame | None = None
    recent: tuple[Result, ...] = ()
    """Newest first."""
    counts: Counter[Verdict] = field(default_factory=Counter)
    unrecorded: int = 0
    alarm: str | None = None
    finished: bool = False

    def after(self, result: Result) -> "State":
        counts = self.counts + Counter([result.grade.verdict])
        return replace(self, recent=(result, *self.recent)[:_RECENT], counts=counts)
