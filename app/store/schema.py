"""Brings a database to today's schema, after a backup."""

import threading
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Engine

from app.errors import StoreError
from app.store.copying import copy_database, reading

VERSIONS = ("1", "2", "3")
_ALEMBIC = threading.Lock()
"""It keeps its state in module globals."""


def migrate(engine: Engine, file: Path, version: str | None) -> None:
    if version == VERSIONS[-1]:
        return
    from alembic import command
    from alembic.config import Config

    if version:
        name = f"schema-{version}-{datetime.now(UTC):%Y%m%d-%H%M%S}.db"
        copy_database(file, file.parent / "backups" / name)
    migrations = Config()
    migrations.set_main_option("script_location", "app.store:migrations")
    with _ALEMBIC, engine.execution_options(writes=True).begin() as connection:
        migrations.attributes["connection"] = connection
        command.upgrade(migrations, "head")


def version_of(file: Path) -> str | None:
    """None for a new file. It only reads, so a file that is refused stays as it was."""
    if not file.exists():
        return None
    with reading(file, "open") as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master")]
        if not tables:
            return None
        if "alembic_version" not in tables:
            raise StoreError(f"{file} is not Alusight's database; choose another data folder")
        [version] = database.execute("SELECT max(version_num) FROM alembic_version").fetchone()
    if version not in VERSIONS:
        raise StoreError(
            f"{file} was written by a newer Alusight; upgrade this one, or restore the copy in "
            "the folder `backups` that was made before it was migrated"
        )
    return str(version)
