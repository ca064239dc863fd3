"""Reads the defect log."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, select

from app.store.database import Database
from app.store.filter import Filter, batches
from app.store.marks import Mark, read_marks, read_reviews, reviewed
from app.store.tables import ImageRow, OverrideRow, ProfileRow, RecipeRow, SignalRow, VerdictRow
from app.verdict import Verdict

Record = dict[str, Any]

OPEN_REASON = "no verdict is recorded: the profile is in progress, or the station failed during it"
_AS_STORED = (
    *("code", "source", "frames", "length_mm", "coverage", "recipe", "recipe_version"),
    *("calibration", "model", "device", "plc_part_id", "shift", "lot", "die", "order"),
)


@contextmanager
def read_log(
    data_dir: Path, wanted: Filter, on_progress: Callable[[float], None] = lambda done: None
) -> Iterator[Iterator[Record]]:
    """The matching profiles, oldest first, read as they are used."""

    def records(database: Database) -> Iterator[Record]:
        for connection, ids, done in batches(database, list(wanted.conditions())):
            on_progress(done)
            yield from read_records(connection, ids, data_dir)

    with closing(Database.existing(data_dir)) as database:
        yield records(database)


def read_records(connection: Connection, ids: Sequence[int], data_dir: Path) -> list[Record]:
    def by_profile(table: Any) -> dict[int, list[Row[Any]]]:
        query = select(table).where(table.profile_id.in_(ids)).order_by(table.id)
        rows = defaultdict(list)
        for row in connection.execute(query):
            rows[row.profile_id].append(row)
        return rows

    pictures, signals, overrides = map(by_profile, (ImageRow, SignalRow, OverrideRow))
    marks, reviews = read_marks(connection, ids), read_reviews(connection, ids)
    recipe = RecipeRow.name.label("recipe"), RecipeRow.version.label("recipe_version")
    query = (
        select(ProfileRow, VerdictRow, *recipe)
        .outerjoin_from(ProfileRow, VerdictRow)
        .outerjoin(RecipeRow, RecipeRow.id == ProfileRow.recipe_id)
        .where(ProfileRow.id.in_(ids))
        .order_by(ProfileRow.id)
    )
    records = []
    for row in connection.execute(query).mappings():
        key, verdict = row["id"], row["verdict"] or Verdict.UNINSPECTED.value
        images = {image.detection_id: str(data_dir / image.path) for image in pictures[key]}
        standing = reviewed(marks[key], reviews[key])
        found = [(mark.is_trace, _detection(mark, images)) for mark in standing if mark.recorded]
        records.append(
            {
                "id": key,
                "part_id": row["part_id"],
                "verdict": verdict,
                "reason": row["reason"] or OPEN_REASON,
                "started_at": _time(row["started_at"]),
                "ended_at": row["ended_at"] and _time(row["ended_at"]),
                **{name: row[name] for name in _AS_STORED},
                "shadow": bool(row["shadow"]),
                "check_bar": bool(row["check_bar"]),
                "final_verdict": overrides[key][-1].verdict if overrides[key] else verdict,
                "overrides": [_event(o, "verdict", "who", "why") for o in overrides[key]],
                "overview": images.get(None),
                "signals": [_event(s, "event", "number", "verdict", "code") for s in signals[key]],
                "defects": [entry for is_trace, entry in found if not is_trace],
                "traces": [entry for is_trace, entry in found if is_trace],
                "drawn": [_review(mark) for mark in standing if not mark.recorded],
            }
        )
    return records


def _time(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds")


def _event(row: Row[Any], *keys: str) -> Record:
    return {"at": _time(row.at), **{key: getattr(row, key) for key in keys}}


def _detection(mark: Mark, images: dict[Any, str]) -> Record:
    found = mark.recorded or mark.defect
    return {
        "id": mark.subject,
        "class": found.class_name,
        "score": found.score,
        "xyxy": list(found.xyxy),
        "face": found.face or None,
        "along_mm": list(found.along_mm) if found.face else None,
        "across_mm": list(found.across_mm) if found.face else None,
        "outcome": found.outcome and found.outcome.value,
        "rule": found.rule,
        "crop": images.get(mark.subject),
        "review": _review(mark),
    }


def _review(mark: Mark) -> Record | None:
    review, defect = mark.review, mark.defect
    if review is None:
        return None
    return {
        "action": review.action.value,
        "who": review.who,
        "why": review.why,
        "class": defect.class_name,
        "face": defect.face,
        "along_mm": list(defect.along_mm),
        "across_mm": list(defect.across_mm),
    }
