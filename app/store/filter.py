"""Which profiles a page, a chart or an export is about."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, Connection, func, select

from app.store.database import Database
from app.store.digest import SPOT_CHARACTERS, class_list, microseconds
from app.store.tables import DigestRow, ProfileRow

_AT_ONCE = 500


@dataclass(frozen=True)
class Filter:
    verdict: str | None = None
    """The station's own, whatever an engineer made of it."""
    class_name: str | None = None
    part_id: str | None = None
    source: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    shift: str | None = None
    lot: str | None = None
    die: str | None = None
    order: str | None = None
    recipe: str | None = None
    status: Literal["unreviewed", "reviewed", "overridden", "check_bar"] | None = None
    profile_id: int | None = None

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        """On the digest, with those first that rule out most."""
        if self.since is not None:
            yield DigestRow.started_us >= microseconds(self.since)
        if self.until is not None:
            yield DigestRow.started_us < microseconds(self.until)
        for key in ("profile_id", "lot", "die", "order", "recipe", "shift", "verdict"):
            if (value := getattr(self, key)) is not None:
                yield getattr(DigestRow, key) == value
        if self.status is not None:
            yield getattr(DigestRow, self.status.removeprefix("un")) == (
                self.status != "unreviewed"
            )
        if self.class_name is not None:
            yield func.instr(DigestRow.classes, class_list([self.class_name])) > 0
        if self.source is not None:
            yield DigestRow.source == self.source
        if self.part_id is not None:
            yield DigestRow.profile_id.in_(select(ProfileRow.id).filter_by(part_id=self.part_id))

    def for_figures(self) -> list[ColumnElement[bool]]:
        """Figures leave out check bars and profiles in progress, and never mix sources."""
        return [
            *self.conditions(),
            *[DigestRow.source == "camera"] * (self.source is None),
            ~DigestRow.check_bar,
            DigestRow.final.is_not(None),
        ]


def count_rows(database: Database, wanted: Filter) -> tuple[int, int]:
    """The profiles, and those of their defects that the charts count."""
    query = select(func.count(), func.total(func.length(DigestRow.spots)))
    with database.reading() as connection:
        profiles, characters = connection.execute(query.where(*wanted.conditions())).one()
    return profiles, int(characters) // SPOT_CHARACTERS


def batches(
    database: Database, conditions: list[ColumnElement[bool]]
) -> Iterator[tuple[Connection, list[int], float]]:
    """The matching profiles' ids, oldest first, with the share that is done before them.

    Each batch has a transaction of its own, since a long one would let the journal grow unchecked.
    """
    key = DigestRow.profile_id
    with database.reading() as connection:
        total, last = connection.execute(
            select(func.count(), func.max(key)).where(*conditions)
        ).one()
    done = after = 0
    while after < (last or 0):
        query = select(key).where(*conditions, key > after, key <= last).order_by(key)
        with database.reading() as connection:
            if not (ids := list(connection.scalars(query.limit(_AT_ONCE)))):
                return
            yield connection, ids, min(done / total, 1)
        done, after = done + len(ids), ids[-1]
