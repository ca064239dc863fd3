"""Keeps each profile's digest in step with its records.

No join over millions of defects is quick enough for a screen. One pass over a narrow table is,
whatever the filter, so a digest also packs where the profile's defects lie.
"""

import base64
import struct
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, insert, select

from app.inspection.defect import Defect, Outcome
from app.store.marks import Action, Mark, read_marks, read_reviews, reviewed
from app.store.tables import DigestRow, KindRow, OverrideRow, ProfileRow, RecipeRow, VerdictRow
from app.verdict import Verdict

ALONG_STEP_MM, ACROSS_STEP_MM = 2.0, 0.1
_SPOT = struct.Struct("<3H")
"""Kind, along, across. Six bytes need no padding in base 64, so digests can be run together."""
SPOT_CHARACTERS = 8
_BETWEEN = "\x1f"
_AT_ONCE = 500
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_PINS = (Action.PINNED, Action.UNPINNED)


def microseconds(moment: datetime) -> int:
    return (moment.astimezone(UTC) - _EPOCH) // timedelta(microseconds=1)


def class_list(names: Iterable[str]) -> str:
    """A list that holds one class contains that class's own list."""
    return _BETWEEN.join(["", *names, ""])


def classes_in(text: str) -> list[str]:
    return text.split(_BETWEEN)[1:-1]


def unpacked(spots: str | bytes) -> NDArray[np.uint16]:
    """(n, 3): each defect's kind, and its middle along and across, in steps."""
    return np.frombuffer(base64.b64decode(spots), "<u2").reshape(-1, 3)


def missing(connection: Connection) -> list[range]:
    """The profiles that were recorded before there were digests, a few at a time."""
    done, last = (
        connection.scalar(select(func.max(key))) or 0
        for key in (DigestRow.profile_id, ProfileRow.id)
    )
    return [range(first, first + _AT_ONCE) for first in range(done + 1, last + 1, _AT_ONCE)]


def refresh(connection: Connection, profile_ids: Sequence[int]) -> None:
    """Call it in the transaction that adds to these profiles' records."""
    marks, reviews = read_marks(connection, profile_ids), read_reviews(connection, profile_ids)
    overrides = select(OverrideRow).where(OverrideRow.profile_id.in_(profile_ids))
    final = {row.profile_id: row.verdict for row in connection.execute(overrides.order_by("id"))}
    kinds = {(row.class_name, row.face): row.id for row in connection.execute(select(KindRow))}

    def spot(defect: Defect) -> bytes:
        if (key := (defect.class_name, defect.face)) not in kinds:
            new = insert(KindRow).values(class_name=key[0], face=key[1]).returning(KindRow.id)
            kinds[key] = connection.execute(new).scalar_one()
        steps = (sum(defect.along_mm) / ALONG_STEP_MM, sum(defect.across_mm) / ACROSS_STEP_MM)
        return _SPOT.pack(kinds[key], *(min(max(int(twice / 2), 0), 0xFFFF) for twice in steps))

    tags = ("source", "shift", "lot", "die", "order")
    profiles = (
        select(*ProfileRow.__table__.c["id", "started_at", "check_bar", *tags])
        .add_columns(VerdictRow.verdict, RecipeRow.name)
        .outerjoin_from(ProfileRow, VerdictRow)
        .outerjoin(RecipeRow, RecipeRow.id == ProfileRow.recipe_id)
        .where(ProfileRow.id.in_(profile_ids))
    )
    rows = []
    for row in connection.execute(profiles).all():
        standing = reviewed(marks[row.id], reviews[row.id])
        recorded = (mark.recorded for mark in standing if mark.recorded and not mark.is_trace)
        named = [*recorded, *(mark.defect for mark in standing if mark.stands)]
        spots = b"".join(spot(mark.defect) for mark in standing if _counts(mark))
        rows.append(
            {
                "profile_id": row.id,
                "started_us": microseconds(row.started_at),
                "check_bar": bool(row.check_bar),
                "verdict": row.verdict or Verdict.UNINSPECTED.value,
                "final": final.get(row.id, row.verdict),
                "reviewed": any(review.action not in _PINS for review in reviews[row.id]),
                "overridden": row.id in final,
                "recipe": row.name,
                "classes": class_list(dict.fromkeys(defect.class_name for defect in named)),
                "spots": base64.b64encode(spots).decode(),
                **{tag: getattr(row, tag) for tag in tags},
            }
        )
    if rows:
        connection.execute(insert(DigestRow).prefix_with("OR REPLACE"), rows)


def _counts(mark: Mark) -> bool:
    overlooked = mark.defect.outcome in (Outcome.IGNORED, Outcome.TRIMMED)
    return mark.stands and (mark.review is not None or not overlooked)
