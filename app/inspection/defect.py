"""One detection, named and placed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from models import Detections


class Outcome(StrEnum):
    """What a recipe makes of a defect, the worst first."""

    REJECT = "reject"
    TOLERATED = "tolerated"
    IGNORED = "ignored"
    TRIMMED = "trimmed"


@dataclass(frozen=True)
class Defect:
    class_name: str
    score: float
    xyxy: tuple[float, ...]
    """In pixels; on a profile, from the top left corner of its face's first frame."""
    face: str = ""
    along_mm: tuple[float, float] = (0, 0)
    """From the leading end."""
    across_mm: tuple[float, float] = (0, 0)
    """From the top of the frame."""
    piece: int = 0
    """Which of its face's detections shows most of it."""
    outcome: Outcome | None = None
    rule: str | None = None

    @property
    def size_mm(self) -> float:
        return round(max(high - low for low, high in (self.along_mm, self.across_mm)), 2)

    @property
    def label(self) -> str:
        return f"{self.class_name} {self.score:.2f}"

    def placed(
        self, face: str, box_px: Sequence[float], from_mm: float, mm_per_px: float
    ) -> "Defect":
        """At a box of a frame whose left edge lies `from_mm` along the profile."""
        x0, y0, x1, y1 = (side * mm_per_px for side in box_px)
        along_mm = round(from_mm + x0, 2), round(from_mm + x1, 2)
        return replace(self, face=face, along_mm=along_mm, across_mm=(round(y0, 2), round(y1, 2)))


def named(found: Detections, names: Sequence[str]) -> list[Defect]:
    rows = zip(found.class_id.tolist(), found.score.tolist(), found.xyxy.tolist(), strict=True)
    return [
        Defect(names[class_id], round(score, 4), tuple(round(side, 1) for side in xyxy))
        for class_id, score, xyxy in rows
    ]
