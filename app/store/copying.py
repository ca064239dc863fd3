"""Checks and copies a database's file, also while a station writes to it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from app.errors import StoreError
from models.replacing import replacing

IF_DAMAGED = (
    "copy the data folder to a safe place, then use `alusight restore` with the last backup"
)


def check_database(file: Path, thorough: bool = False) -> None:
    """It reads all of the file. `thorough` also compares each index with its table."""
    pragma = "integrity_check" if thorough else "quick_check"
    with reading(file, "check") as database:
        [finding] = database.execute(f"PRAGMA {pragma}(1)").fetchone()
    if finding != "ok":
        raise StoreError(f"{file} is damaged ({finding.splitlines()[-1]}); {IF_DAMAGED}")


def copy_database(file: Path, out: Path) -> None:
    """One file that needs no journal, as of one moment. A damaged database is not copied."""
    check_database(file)
    out.parent.mkdir(parents=True, exist_ok=True)
    with (
        replacing(out) as draft,
        reading(file, "copy") as source,
        closing(sqlite3.connect(draft)) as copy,
    ):
        source.backup(copy)
        copy.execute("PRAGMA journal_mode=DELETE")


def explained(error: BaseException | None, doing: str) -> StoreError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    damaged = code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    return StoreError(f"cannot {doing}: {error}" + f"; it is damaged, so {IF_DAMAGED}" * damaged)


@contextmanager
def reading(file: Path, verb: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as database:
            yield database
    except sqlite3.DatabaseError as error:
        raise explained(error, f"{verb} {file}") from error
