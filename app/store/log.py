"""Reads the defect log."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session, contains_eager

from app.errors import StoreError
from app.store.database import FILE_NAME, as_store_error, open_database
from app.store.tables import DetectionRow, ProfileRow, SignalRow, VerdictRow
from app.verdict import Verdict

Record = dict[str, Any]

_OPEN_VERDICT = Verdict.UNINSPECTED.value
_OPEN_REASON = "no verdict is recorded: the profile is in progress, or the station failed during it"
_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Filter:
    verdict: str | None = None
    class_name: str | None = None
    part_id: str | None = None
    source: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        if self.verdict is not None:
            yield func.coalesce(VerdictRow.verdict, _OPEN_VERDICT) == self.verdict
        if self.class_name is not None:
            yield ProfileRow.detections.any(class_name=self.class_name, is_defect=True)
        if self.part_id is not None:
            yield ProfileRow.part_id == self.part_id
        if self.source is not None:
            yield ProfileRow.source == self.source
        if self.since is not None:
            yield ProfileRow.started_at >= self.since
        if self.until is not None:
            yield ProfileRow.started_at < self.until


@contextmanager
def read_log(data_dir: Path, wanted: Filter) -> Iterator[Iterator[Record]]:
    """The matching profiles, oldest first, read as they are used."""
    if not (data_dir / FILE_NAME).is_file():
        raise StoreError(
            f"there is no log in {data_dir}; give the station's folder with --data-dir"
        )
    query = (
        select(ProfileRow).outerjoin(ProfileRow.verdict).options(contains_eager(ProfileRow.verdict))
    )
    query = query.where(*wanted.conditions()).order_by(ProfileRow.id)
    engine = open_database(data_dir)

    def records(session: Session) -> Iterator[Record]:
        with as_store_error(f"read the log in {data_dir}"):
            for row in session.scalars(query.execution_options(yield_per=_ROWS_AT_ONCE)):
                yield _record(row, data_dir)

    try:
        with Session(engine) as session:
            yield records(session)
    finally:
        engine.dispose()


def _record(row: ProfileRow, data_dir: Path) -> Record:
    end = row.verdict
    images = {image.detection_id: str(data_dir / image.path) for image in row.images}
    return {
        "id": row.id,
        "part_id": row.part_id,
        "verdict": end.verdict if end else _OPEN_VERDICT,
        "reason": end.reason if end else _OPEN_REASON,
        "code": end and end.code,
        "started_at": row.started_at.isoformat(timespec="milliseconds"),
        "ended_at": end and end.ended_at.isoformat(timespec="milliseconds"),
        "source": row.source,
        "frames": end and end.frames,
        "length_mm": end and end.length_mm,
        "coverage": row.coverage,
        "recipe": row.recipe and row.recipe.name,
        "recipe_version": row.recipe and row.recipe.version,
        "calibration": row.calibration,
        "shadow": bool(row.shadow),
        "model": row.model,
        "device": row.device,
        "overview": images.get(None),
        "plc_part_id": row.plc_part_id,
        "signals": [_signal(signal) for signal in row.signals],
        "defects": [_detection(found, images) for found in row.detections if found.is_defect],
        "traces": [_detection(found, images) for found in row.detections if not found.is_defect],
    }


def _signal(row: SignalRow) -> Record:
    at = row.at.isoformat(timespec="milliseconds")
    return {
        "event": row.event,
        "at": at,
        "number": row.number,
        "verdict": row.verdict,
        "code": row.code,
    }


def _detection(row: DetectionRow, images: dict[int | None, str]) -> Record:
    placed = row.face is not None
    return {
        "class": row.class_name,
        "score": row.score,
        "xyxy": [row.x0_px, row.y0_px, row.x1_px, row.y1_px],
        "face": row.face,
        "along_mm": [row.x0_mm, row.x1_mm] if placed else None,
        "across_mm": [row.y0_mm, row.y1_mm] if placed else None,
        "outcome": row.outcome,
        "rule": row.rule,
        "crop": images.get(row.id),
    }
