"""From a profile's defects and faults to its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from models import Detections


class Verdict(StrEnum):
    PASS = "pass"
    REJECT = "reject"
    UNINSPECTED = "uninspected"


@dataclass(frozen=True)
class Defect:
    class_name: str
    score: float
    xyxy: tuple[float, ...]
    crop_jpeg: bytes | None = None

    @property
    def label(self) -> str:
        return f"{self.class_name} {self.score:.2f}"


@dataclass(frozen=True)
class Grade:
    verdict: Verdict
    reason: str


def named(found: Detections, names: Sequence[str]) -> list[Defect]:
    rows = zip(found.class_id.tolist(), found.score.tolist(), found.xyxy.tolist(), strict=True)
    return [
        Defect(names[class_id], round(score, 4), tuple(round(side, 1) for side in xyxy))
        for class_id, score, xyxy in rows
    ]


def grade(defects: Sequence[Defect], faults: Sequence[str]) -> Grade:
    """Any defect rejects. Without one, any fault leaves the profile uninspected."""
    fault = faults[0] + _and_more(faults, "fault") if faults else None
    if defects:
        worst = max(defects, key=lambda defect: defect.score)
        x0, y0, x1, y1 = worst.xyxy
        reason = f"{worst.class_name}, score {worst.score:.2f}, {x1 - x0:.0f} × {y1 - y0:.0f} px"
        reason += _and_more(defects, "defect")
        return Grade(Verdict.REJECT, f"{reason}; also {fault}" if fault else reason)
    return Grade(Verdict.UNINSPECTED, fault) if fault else Grade(Verdict.PASS, "no defect found")


def _and_more(items: Sequence[object], noun: str) -> str:
    more = len(items) - 1
    return f", and {more} more {noun}{'s' * (more > 1)}" if more else ""
