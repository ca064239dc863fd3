"""One archive of all that a plant could not make again, and the way back from it."""

import filecmp
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import bindparam, delete, select, true

from app.errors import StoreError
from app.store.copying import copy_database
from app.store.database import FILE_NAME, Database, as_store_error
from app.store.owning import owning
from app.store.tables import FrameRow, ImageRow, ReviewRow
from models.replacing import replacing

_RECIPES, _CONFIG = "recipes", "config.toml"
_EVIDENCE = "SELECT profile_id, path FROM image UNION ALL SELECT profile_id, path FROM frame"
_TOUCHED = "SELECT profile_id FROM review UNION SELECT profile_id FROM override"


def back_up(
    data_dir: Path,
    recipe_folder: Path,
    config_file: Path,
    out: Path,
    all_evidence: bool,
    on_progress: Callable[[float], None],
) -> None:
    """A station may run meanwhile. Of the evidence it takes what was reviewed, or else all."""
    Database.existing(data_dir).close()
    with (
        as_store_error(f"write the backup {out}"),
        tempfile.TemporaryDirectory(".part", out.name, out.parent) as scratch,
        replacing(out) as draft,
        zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive,
    ):
        copy_database(data_dir / FILE_NAME, snapshot := Path(scratch, FILE_NAME))
        archive.write(snapshot, FILE_NAME, zipfile.ZIP_DEFLATED, 1)
        files = {f"{_RECIPES}/{file.name}": file for file in recipe_folder.glob("*")}
        files[_CONFIG] = config_file
        kept = (*data_dir.glob("models/*/*"), *data_dir.glob("trained/*.alusight"))
        files |= {file.relative_to(data_dir).as_posix(): file for file in kept}
        which = "" if all_evidence else f"WHERE profile_id IN ({_TOUCHED})"
        with closing(sqlite3.connect(snapshot)) as database:
            paths = database.execute(f"SELECT path FROM ({_EVIDENCE}) {which}")
            files |= {path: data_dir / path for (path,) in paths}
        for done, (name, file) in enumerate(files.items()):
            on_progress(done / len(files))
            with suppress(FileNotFoundError):  # old evidence goes while the station runs
                if file.is_file():
                    archive.write(file, name)


def restore(backup: Path, data_dir: Path, recipe_folder: Path) -> Path:
    """From an archive or a bare database. Returns the folder that holds whatever it replaced."""
    aside = data_dir / "backups" / f"replaced-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
    with (
        owning(data_dir),
        as_store_error(f"restore {backup}"),
        tempfile.TemporaryDirectory(".part", "restore", data_dir) as scratch,
    ):
        _require_closed(data_dir / FILE_NAME)
        unpacked = Path(scratch)
        _unpack(backup, unpacked)
        with closing(Database(unpacked, check=True)) as database:
            _forget_lost_evidence(database, data_dir)
        shutil.rmtree(unpacked / "backups", ignore_errors=True)
        aside.mkdir(parents=True)
        for file in data_dir.glob(f"{FILE_NAME}*"):
            file.rename(aside / file.name)
        places = {_RECIPES: recipe_folder, _CONFIG: data_dir / "restored-config.toml"}
        for file in [file for file in unpacked.rglob("*") if file.is_file()]:
            first, *rest = file.relative_to(unpacked).parts
            _put(
                file,
                places.get(first, data_dir / first).joinpath(*rest),
                aside.joinpath(first, *rest),
            )
    return aside


def _require_closed(file: Path) -> None:
    """A window whose station is stopped still has the database open."""
    if file.exists():
        try:
            with closing(sqlite3.connect(file, timeout=1)) as database:
                database.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise StoreError(f"{file} is open; close Alusight first") from error


def _unpack(backup: Path, folder: Path) -> None:
    if not zipfile.is_zipfile(backup):
        with backup.open("rb") as stream:
            if stream.read(6) != b"SQLite":
                raise StoreError(f"{backup} is not a backup of Alusight's, or is not whole")
        copy_database(backup, folder / FILE_NAME)
        return
    try:
        with zipfile.ZipFile(backup) as archive:
            if FILE_NAME not in archive.namelist():
                raise StoreError(f"{backup} is not a backup of Alusight's")
            if (
                sum(member.file_size for member in archive.infolist())
                > shutil.disk_usage(folder).free
            ):
                raise StoreError(f"there is not enough room to unpack {backup}")
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise StoreError(f"{backup} is damaged: {error}") from error


def _forget_lost_evidence(database: Database, data_dir: Path) -> None:
    """A frame that a review names keeps its row, and Review says that its picture is gone."""
    reviewed = select(ReviewRow.frame_id).where(ReviewRow.frame_id.is_not(None))
    with database.writing("restore the database") as connection:
        for table, free in ((ImageRow, true()), (FrameRow, FrameRow.id.not_in(reviewed))):
            lost = [
                {"lost": key}
                for key, path in connection.execute(select(table.id, table.path).where(free))
                if not ((data_dir / path).exists() or (database.data_dir / path).exists())
            ]
            if lost:
                connection.execute(delete(table).where(table.id == bindparam("lost")), lost)


def _put(new: Path, place: Path, aside: Path) -> None:
    if place.exists():
        if filecmp.cmp(new, place, shallow=False):
            return
        aside.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(place, aside)
    place.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(new, place)
