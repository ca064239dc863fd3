"""The pages of Review's list, and the live screen's counts and rejects."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select

from app.inspection.controls import Job
from app.store.database import Database
from app.store.digest import classes_in
from app.store.filter import Filter
from app.store.tables import DigestRow, ImageRow, KindRow, ProfileRow, RecipeRow, VerdictRow
from app.verdict import Verdict

PAGE = 100
_RECENT_PROFILES = 5000


@dataclass(frozen=True)
class Listed:
    id: int
    started_at: datetime
    part_id: str
    verdict: Verdict
    """After any override."""
    code: int
    classes: list[str]
    reviewed: bool
    overridden: bool
    check_bar: bool


def read_page(database: Database, wanted: Filter, before: int | None = None) -> list[Listed]:
    """Those that have their verdict, newest first, from just before a record."""
    older = [] if before is None else [DigestRow.profile_id < before]
    return _listed(database, [*wanted.conditions(), *older], PAGE)


def recent_rejects(database: Database, source: str, count: int) -> list[tuple[Listed, Path | None]]:
    """Whatever did not pass, with a picture of its deciding defect, or else of all of it."""
    newest = select(func.max(ProfileRow.id)).scalar_subquery()
    conditions = [
        DigestRow.profile_id > newest - _RECENT_PROFILES,
        DigestRow.source == source,
        DigestRow.verdict != Verdict.PASS,
    ]
    rejects = _listed(database, conditions, count)
    best = select(ImageRow.path).order_by(ImageRow.detection_id.nulls_last()).limit(1)
    with database.reading() as connection:
        paths = [connection.scalar(best.filter_by(profile_id=reject.id)) for reject in rejects]
    pictures = (database.data_dir / path if path else None for path in paths)
    return list(zip(rejects, pictures, strict=True))


def count_since(database: Database, source: str, since: datetime) -> Counter[Verdict]:
    started = select(ProfileRow.id).where(ProfileRow.started_at >= since)
    query = select(DigestRow.final, func.count()).group_by(DigestRow.final)
    query = query.where(DigestRow.profile_id.in_(started), *Filter(source=source).for_figures())
    with database.reading() as connection:
        return Counter({Verdict(str(verdict)): n for verdict, n in connection.execute(query)})


def last_job(database: Database) -> Job:
    query = select(ProfileRow.lot, ProfileRow.die, ProfileRow.order).order_by(ProfileRow.id.desc())
    with database.reading() as connection:
        return Job(*connection.execute(query.limit(1)).first() or ())


def known_names(database: Database) -> dict[str, list[str]]:
    """What the filters can offer for `class_name` and `recipe`."""
    columns = {"class_name": KindRow.class_name, "recipe": RecipeRow.name}
    with database.reading() as connection:
        return {
            key: sorted(connection.scalars(select(column).distinct()))
            for key, column in columns.items()
        }


def _listed(database: Database, conditions: list[ColumnElement[bool]], count: int) -> list[Listed]:
    key = DigestRow.profile_id
    matching = (
        select(key)
        .where(*conditions, DigestRow.final.is_not(None))
        .order_by(key.desc())
        .limit(count)
    )
    query: Select[*tuple[Any, ...]] = (
        select(DigestRow, ProfileRow.started_at, ProfileRow.part_id, VerdictRow.code)
        .join_from(DigestRow, ProfileRow)
        .outerjoin(VerdictRow, VerdictRow.profile_id == key)
        .order_by(key.desc())
    )
    with database.reading() as connection:
        rows = connection.execute(query.where(key.in_(connection.scalars(matching).all())))
        return [
            Listed(
                *(row.profile_id, row.started_at, row.part_id, Verdict(row.final)),
                *(row.code or 0, classes_in(row.classes), row.reviewed, row.overridden),
                row.check_bar,
            )
            for row in rows
        ]
