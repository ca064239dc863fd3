"""Checks and copies a database's file, also while a station writes to it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from app.errors import StoreError
from models.replacing import replacing

IF_DAMAGED = (
    "copy the data folder to a safe place, then use `alusight restore` with the last backup"
)


def check_database(file: Path, thorough: bool = False) -> None:
    """It reads all of the file. `thorough` also compares each index with its table."""
    pragma = "integrity_check" if thorough else "quick_check"
    try:
        with closing(_opened(file)) as database:
            [finding] = database.execute(f"PRAGMA {pragma}(1)").fetchone()
    except sqlite3.DatabaseError as error:
        raise explained(error, f"check {file}") from error
    if finding != "ok":
        raise StoreError(f"{file} is damaged ({finding.splitlines()[-1]}); {IF_DAMAGED}")


def copy_database(file: Path, out: Path) -> None:
    """One file that needs no journal, as of one moment. A damaged database is not copied."""
    check_database(file)
    out.parent.mkdir(parents=True, exist_ok=True)
    try:
        with (
            replacing(out) as draft,
            closing(_opened(file)) as source,
            closing(sqlite3.connect(draft)) as copy,
        ):
            source.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")
    except sqlite3.DatabaseError as error:
        raise explained(error, f"copy the database to {out}") from error


def explained(error: BaseException | None, doing: str) -> StoreError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    damaged = code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    return StoreError(f"cannot {doing}: {error}" + f"; it is damaged, so {IF_DAMAGED}" * damaged)


def _opened(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)
