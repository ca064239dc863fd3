"""A profile's detections, and what engineers have made of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, select

from app.inspection.defect import Defect, Outcome
from app.store.tables import DetectionRow, ReviewRow

Subject = int | str
"""A detection's id, or the key of a drawn defect."""


class Action(StrEnum):
    CONFIRMED = "confirmed"
    FALSE_ALARM = "false_alarm"
    CHANGED = "changed"
    DRAWN = "drawn"
    CHECKED = "checked"
    """Of a frame: it shows no defect but those that are marked."""
    PINNED = "pinned"
    UNPINNED = "unpinned"


@dataclass(frozen=True)
class Review:
    action: Action
    frame_id: int | None = None
    subject: Subject | None = None
    defect: Defect | None = None
    """The subject's class and box from now on."""
    why: str = ""
    who: str = ""


@dataclass(frozen=True)
class Mark:
    subject: Subject
    recorded: Defect | None
    """None for a drawn defect."""
    defect: Defect
    is_trace: bool = False
    review: Review | None = None

    @property
    def stands(self) -> bool:
        """Whether it is taken for a real defect: by its review, or else by the station."""
        return self.review.action is not Action.FALSE_ALARM if self.review else not self.is_trace


def reviewed(marks: Iterable[Mark], reviews: Iterable[Review]) -> list[Mark]:
    """Each subject's last review stands."""
    standing = {mark.subject: mark for mark in marks}
    for review in reviews:
        if review.subject is not None and (new := review.defect):
            mark = standing.get(review.subject) or Mark(review.subject, None, new)
            defect = replace(
                mark.defect,
                class_name=new.class_name,
                along_mm=new.along_mm,
                across_mm=new.across_mm,
            )
            standing[review.subject] = replace(mark, defect=defect, review=review)
    return list(standing.values())


def read_reviews(connection: Connection, profile_ids: Sequence[int]) -> dict[int, list[Review]]:
    query = select(ReviewRow).where(ReviewRow.profile_id.in_(profile_ids)).order_by(ReviewRow.id)
    reviews = defaultdict(list)
    for row in connection.execute(query):
        subject = row.detection_id or row.drawn
        defect = subject and Defect(row.class_name, 1, (), *_place(row))
        reviews[row.profile_id].append(
            Review(Action(row.action), row.frame_id, subject, defect, row.why, row.who)
        )
    return reviews


def read_marks(connection: Connection, profile_ids: Sequence[int]) -> dict[int, list[Mark]]:
    """As they were recorded: the deciding defect first, and traces last."""
    query = select(DetectionRow).where(DetectionRow.profile_id.in_(profile_ids))
    marks = defaultdict(list)
    for row in connection.execute(query.order_by(DetectionRow.profile_id, DetectionRow.id)):
        xyxy = (row.x0_px, row.y0_px, row.x1_px, row.y1_px)
        outcome = row.outcome and Outcome(row.outcome)
        defect = Defect(row.class_name, row.score, xyxy, *_place(row), 0, outcome, row.rule)
        marks[row.profile_id].append(Mark(row.id, defect, defect, not row.is_defect))
    return marks


def place_columns(defect: Defect) -> dict[str, object]:
    (x0, x1), (y0, y1) = defect.along_mm, defect.across_mm
    box = {"x0_mm": x0, "y0_mm": y0, "x1_mm": x1, "y1_mm": y1}
    return {"class_name": defect.class_name, "face": defect.face, **box}


def _place(row: Any) -> tuple[str, tuple[float, float], tuple[float, float]]:
    """Schema 1 knew neither faces nor millimetres."""
    if row.face is None:
        return "", (0, 0), (0, 0)
    return row.face, (row.x0_mm, row.x1_mm), (row.y0_mm, row.y1_mm)
