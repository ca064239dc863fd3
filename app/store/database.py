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

FILE_NAME = "alusight.db"


@contextmanager
def as_store_error(doing: str) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        raise StoreError(f"cannot {doing}: {error.orig}") from error
    except OSError as error:
        raise StoreError(f"cannot {doing}: {error.strerror or error}") from error


def open_database(data_dir: Path) -> Engine:
    """Creates or migrates the database as needed."""
    file = data_dir / FILE_NAME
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
    connection.exec_driver_sql("BEGIN")
