"""Opens the SQLite database, durable and at today's schema."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError

from app.errors import StoreError
from app.store import digest

FILE_NAME = "alusight.db"


@contextmanager
def as_store_error(doing: str) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        raise StoreError(f"cannot {doing}: {error.orig}") from error
    except OSError as error:
        raise StoreError(f"cannot {doing}: {error.strerror or error}") from error


class Database:
    """Any thread may use it. Every failure is a `StoreError` that says what was being done."""

    def __init__(self, data_dir: Path) -> None:
        """Creates or migrates the database as needed."""
        self.data_dir = data_dir
        with as_store_error(f"use the data folder {data_dir}"):
            data_dir.mkdir(parents=True, exist_ok=True)
        self._engine = _migrated(data_dir / FILE_NAME)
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


def _migrated(file: Path) -> Engine:
    engine = create_engine(URL.create("sqlite", database=str(file)))
    event.listen(engine, "connect", _configure)
    event.listen(engine, "begin", _begin)
    migrations = Config()
    migrations.set_main_option("script_location", "app.store:migrations")
    try:
        with as_store_error(f"open {file}"), engine.begin() as connection:
            migrations.attributes["connection"] = connection
            command.upgrade(migrations, "head")
    except CommandError as error:
        raise StoreError(f"{file} was written by a newer Alusight; upgrade this one") from error
    return engine


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # the driver would leave migrations outside the transaction
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    """A transaction that reads before it writes would fail, not wait, if another wrote between."""
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
