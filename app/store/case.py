"""One profile as an engineer reviews it: its record, marks and frames."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import numpy as np
from sqlalchemy import insert, select

from app.errors import ConfigError, StoreError
from app.inspection.defect import Defect
from app.store import digest
from app.store.audit import Act, add_entry
from app.store.database import Database
from app.store.log import Record, read_records
from app.store.marks import (
    Action,
    Mark,
    Review,
    place_columns,
    read_marks,
    read_reviews,
    reviewed,
)
from app.store.tables import DigestRow, FrameRow, OverrideRow, ProfileRow, ReviewRow, VerdictRow
from app.verdict import Verdict
from models import boxes


@dataclass(frozen=True)
class StoredFrame:
    id: int
    face: str
    from_mm: float
    mm_per_px: float
    wh: tuple[int, int]
    path: Path
    boxes: Sequence[Sequence[int]] = ()

    @property
    def along_mm(self) -> tuple[float, float]:
        return self.from_mm, self.from_mm + self.wh[0] * self.mm_per_px

    def box_px(self, defect: Defect) -> tuple[float, ...] | None:
        """The part of a defect that it shows, if that is at least a pixel."""
        x0, x1 = (
            min(max((mm - self.from_mm) / self.mm_per_px, 0), self.wh[0]) for mm in defect.along_mm
        )
        y0, y1 = (min(max(mm / self.mm_per_px, 0), self.wh[1]) for mm in defect.across_mm)
        return (x0, y0, x1, y1) if defect.face == self.face and min(x1 - x0, y1 - y0) >= 1 else None

    def placed(self, defect: Defect, box_px: Sequence[float]) -> Defect:
        return defect.placed(self.face, box_px, self.from_mm, self.mm_per_px)


@dataclass(frozen=True)
class Case:
    record: Record
    classes: list[str]
    """Those of the model that inspected it."""
    recorded: list[Mark]
    reviews: list[Review]
    frames: list[StoredFrame]
    """Those that are still kept, face by face from the leading end."""

    @cached_property
    def marks(self) -> list[Mark]:
        return reviewed(self.recorded, self.reviews)

    @cached_property
    def pinned(self) -> set[int | None]:
        pins = (r for r in self.reviews if r.action in (Action.PINNED, Action.UNPINNED))
        last = {review.frame_id: review.action for review in pins}
        return {frame_id for frame_id, action in last.items() if action is Action.PINNED}

    @cached_property
    def looked_at(self) -> set[int | None]:
        """The frames on which something was decided."""
        pins = (Action.PINNED, Action.UNPINNED)
        return {review.frame_id for review in self.reviews if review.action not in pins}

    def after(self, review: Review) -> "Case":
        return replace(self, reviews=[*self.reviews, review])

    def marks_on(self, frame: StoredFrame) -> list[tuple[Mark, tuple[float, ...]]]:
        return [(mark, box) for mark in self.marks if (box := frame.box_px(mark.defect))]

    def frame_of(self, mark: Mark) -> StoredFrame | None:
        """The one that shows it best. Positions jitter, so that is where its box was measured."""

        def merit(frame: StoredFrame) -> tuple[bool, int, float]:
            box = np.array([frame.box_px(mark.defect)], float)
            seen = boxes.iou(box, np.reshape(frame.boxes, (-1, 4)).astype(float)).max(initial=0)
            own = mark.review is not None and mark.review.frame_id == frame.id
            return own, round(box[0, 2] - box[0, 0]), float(seen)

        return max((f for f in self.frames if f.box_px(mark.defect)), key=merit, default=None)


def read_case(database: Database, profile_id: int) -> Case:
    frames = select(FrameRow).filter_by(profile_id=profile_id).order_by("face", "from_mm")
    with database.reading() as connection:
        if not (records := read_records(connection, [profile_id], database.data_dir)):
            raise StoreError(f"there is no record {profile_id}")
        return Case(
            records[0],
            list(connection.scalar(select(ProfileRow.thresholds).filter_by(id=profile_id)) or ()),
            read_marks(connection, [profile_id])[profile_id],
            read_reviews(connection, [profile_id])[profile_id],
            [
                StoredFrame(
                    *(row.id, row.face, row.from_mm, row.mm_per_px),
                    *((row.width_px, row.height_px), database.data_dir / row.path, row.boxes),
                )
                for row in connection.execute(frames)
            ],
        )


def add_review(database: Database, profile_id: int, review: Review) -> None:
    subject, defect = review.subject, review.defect
    row = {
        **{key: getattr(review, key) for key in ("who", "why", "action", "frame_id")},
        "profile_id": profile_id,
        "at": datetime.now(UTC),
        "drawn" if isinstance(subject, str) else "detection_id": subject,
        **(place_columns(defect) if defect else {}),
    }
    told = {key: row[key] for key in ("action", "class_name", "frame_id", "why") if row.get(key)}
    with database.writing("record the review") as connection:
        connection.execute(insert(ReviewRow), row)
        add_entry(connection, review.who, Act.REVIEW, str(profile_id), **told)
        digest.refresh(connection, [profile_id])


def add_override(database: Database, profile_id: int, who: str, verdict: Verdict, why: str) -> None:
    """It changes the figures. The line has long since acted on the station's own verdict."""
    if not why.strip():
        raise ConfigError("an override needs a reason")
    told = {"verdict": verdict.value, "why": why.strip()}
    with database.writing("record the override") as connection:
        if not connection.scalar(select(VerdictRow.verdict).filter_by(profile_id=profile_id)):
            raise StoreError("this profile has no verdict yet")
        row = {"profile_id": profile_id, "at": datetime.now(UTC), "who": who}
        connection.execute(insert(OverrideRow), row | told)
        add_entry(connection, who, Act.OVERRIDE, str(profile_id), **told)
        digest.refresh(connection, [profile_id])


def pinned_cases(database: Database, recipe: str | None) -> list[Case]:
    """The profiles of a recipe's golden set."""
    from_recipe = DigestRow.recipe.is_not_distinct_from(recipe)
    pins = select(ReviewRow.profile_id).filter_by(action=Action.PINNED)
    query = select(DigestRow.profile_id).where(DigestRow.profile_id.in_(pins), from_recipe)
    with database.reading() as connection:
        ids = connection.scalars(query).all()
    return [case for case in (read_case(database, key) for key in ids) if case.pinned]
