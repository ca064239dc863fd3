"""Opens the SQLite database, durable and at today's schema."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from app.errors import StoreError
from app.store import digest
from app.store.copying import check_database, explained
from app.store.schema import migrate, version_of

FILE_NAME = "alusight.db"
_QUICKLY_CHECKED_BYTES = 100e6


@contextmanager
def as_store_error(doing: str) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        raise explained(error.orig, doing) from error
    except OSError as error:
        raise StoreError(f"cannot {doing}: {error.strerror or error}") from error


class Database:
    """Any thread may use it. Every failure is a `StoreError` that says what was being done."""

    def __init__(self, data_dir: Path, check: bool = False) -> None:
        """Creates or migrates it as needed. `check` looks for damage first, where that is quick."""
        self.data_dir, file = data_dir, data_dir / FILE_NAME
        with as_store_error(f"use the data folder {data_dir}"):
            data_dir.mkdir(parents=True, exist_ok=True)
        if check and file.exists() and file.stat().st_size < _QUICKLY_CHECKED_BYTES:
            check_database(file)
        version = version_of(file)
        self._engine = create_engine(URL.create("sqlite", database=str(file)), max_overflow=-1)
        event.listen(self._engine, "connect", _configure)
        event.listen(self._engine, "begin", _begin)
        with as_store_error(f"open {file}"):
            migrate(self._engine, file, version)
        with self.reading() as connection:
            undigested = digest.missing(connection)
        for ids in undigested:
            with self.writing("index the records") as connection:
                digest.refresh(connection, ids)

    @staticmethod
    def existing(data_dir: Path) -> "Database":
        if not (data_dir / FILE_NAME).is_file():
            raise StoreError(
                f"there is no log in {data_dir}; give the station's folder with --data-dir"
            )
        return Database(data_dir)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with as_store_error(f"read the log in {self.data_dir}"), self._engine.begin() as connection:
            yield connection

    @contextmanager
    def writing(self, doing: str) -> Iterator[Connection]:
        """Keep it short: the station's verdicts wait for it."""
        engine = self._engine.execution_options(writes=True)
        with as_store_error(doing), engine.begin() as connection:
            yield connection

    def close(self) -> None:
        self._engine.dispose()


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # the driver would leave migrations outside the transaction
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    """A transaction that reads before it writes would fail, not wait, if another wrote between."""
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
