"""Deletes old evidence, by age and by quota. Verdicts stay, and so does whatever was reviewed."""

import itertools
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, func, select

from app.store.database import Database
from app.store.tables import FrameRow, ImageRow, OverrideRow, ProfileRow, ReviewRow, VerdictRow
from app.verdict import Verdict

_AT_ONCE = 200
_UNKNOWN_SIZE = 50_000
"""For a picture that was stored before sizes were."""


class Shelf:
    """The files of one table. Rows go before their files, so none ever points at nothing."""

    def __init__(self, database: Database, table: type[FrameRow | ImageRow]) -> None:
        self._database, self.table = database, table
        self._opened_at = datetime.now(UTC), time.monotonic()
        self._size = func.coalesce(table.size, _UNKNOWN_SIZE).label("size")
        self._untouched = [
            ~select(acts.id).where(acts.profile_id == table.profile_id).exists()
            for acts in (ReviewRow, OverrideRow)
        ]
        own = select(VerdictRow.verdict).where(VerdictRow.profile_id == table.profile_id)
        self.passed = own.where(VerdictRow.verdict == Verdict.PASS).exists()
        self.size = self.newest = 0

    def measure(self) -> None:
        query = select(func.total(self._size), func.max(self.table.id))
        with self._database.reading() as connection:
            self.size, self.newest = (int(n or 0) for n in connection.execute(query).one())

    def make_room(self, limit: float, recent: int) -> bool:
        """Old passes go first, then old rejects, and the `recent` newest files last."""
        old = self.table.id <= self.newest - recent
        for tier in ([old, self.passed], [old], [self.passed], []):
            while self.size > limit and (rows := self.oldest(*tier)):
                sizes = itertools.accumulate(row.size for row in rows)
                self.delete(rows[: 1 + sum(size < self.size - limit for size in sizes)])
        return self.size <= limit

    def expire(self, days: float) -> bool:
        """A few of the oldest. A clock that is set forward, or was once behind, ages nothing."""
        wall, steady = self._opened_at
        now = min(datetime.now(UTC), wall + timedelta(seconds=time.monotonic() - steady))
        cut_off = now - timedelta(days=days)
        rows = list(itertools.takewhile(lambda row: row.started_at < cut_off, self.oldest()))
        self.delete(rows)
        return len(rows) == _AT_ONCE

    def oldest(self, *conditions: ColumnElement[bool]) -> Sequence[Row[*tuple[Any, ...]]]:
        """The search holds no lock that a verdict waits for."""
        started = select(ProfileRow.started_at).where(ProfileRow.id == self.table.profile_id)
        query = select(self.table.id, self._size, started.label("started_at"))
        query = query.where(*conditions, *self._untouched).order_by(self.table.id)
        with self._database.reading() as connection:
            return connection.execute(query.limit(_AT_ONCE)).all()

    def delete(self, rows: Sequence[Row[*tuple[Any, ...]]]) -> None:
        if not rows:
            return
        table = self.table
        doomed = delete(table).where(table.id.in_([row.id for row in rows]), *self._untouched)
        with self._database.writing("delete old evidence") as connection:
            gone = connection.execute(doomed.returning(table.path, self._size)).all()
        self.size -= sum(size for _, size in gone)
        for path, _ in gone:
            (self._database.data_dir / path).unlink(missing_ok=True)
