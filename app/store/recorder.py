"""Writes profiles, verdicts, evidence and signals. One recorder owns a data folder at a time."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection, func, insert, select

from app.errors import StoreError
from app.inspection.assembly import Profile
from app.inspection.controls import Tags
from app.inspection.defect import Defect
from app.inspection.recipes.recipe import Recipe
from app.inspection.setup import Setup
from app.plc.link import Backlog, Signal
from app.store import digest
from app.store.backlog import read_backlog
from app.store.database import Database, as_store_error
from app.store.marks import place_columns
from app.store.owning import owning
from app.store.tables import (
    DetectionRow,
    DigestRow,
    ImageRow,
    ProfileRow,
    RecipeRow,
    SignalRow,
    VerdictRow,
)
from app.verdict import Grade, Verdict
from camera.faults import Reason
from camera.images import Image, encode_jpeg

_INTERRUPTED = Grade(
    Verdict.UNINSPECTED, "the station stopped before this verdict was recorded", Reason.CUT_SHORT
)
_OVERVIEW_QUALITY = 80


class Recorder:
    """Every method raises `StoreError`, and what it wrote is durable when it returns."""

    def __init__(self, data_dir: Path, min_free_mb: int = 0) -> None:
        self._data_dir, self._min_free_mb = data_dir, min_free_mb
        with ExitStack() as stack:
            stack.enter_context(owning(data_dir))
            self.database = stack.enter_context(closing(Database(data_dir, check=True)))
            with self.database.reading() as connection:
                unfinished = select(DigestRow.profile_id).where(DigestRow.final.is_(None))
                interrupted = connection.scalars(unfinished).all()
            for profile_id in interrupted:
                self.finish(profile_id, _INTERRUPTED, Profile())
            self._held = stack.pop_all()

    def backlog(self, limit: int) -> Backlog:
        with self.database.reading() as connection:
            return read_backlog(connection, limit)

    def check(self, database: bool = False) -> float:
        """The free megabytes, if evidence can be written and, where that is asked, rows too."""
        with as_store_error("store evidence"):
            free_mb = shutil.disk_usage(self._data_dir).free / 1e6
            if free_mb < self._min_free_mb:
                raise StoreError(f"the disk is full, with under {self._min_free_mb} MB free")
            with tempfile.TemporaryFile(dir=self._evidence_folder()) as trial:
                trial.write(b"\0")
        if database:
            with self.database.writing("write to the database") as connection:
                connection.exec_driver_sql("PRAGMA user_version = 0")  # a write that adds no row
        return free_mb

    def begin(
        self,
        part_id: str,
        setup: Setup,
        read_back: Mapping[str, Mapping[str, str]],
        plc_part_id: int | None,
        shadow: bool,
        tags: Tags | None = None,
    ) -> int:
        """Records that a profile has started, and returns its id."""
        layout, detector = setup.layout, setup.detector
        faces = {
            face: {"mm_per_px": mm_per_px, "settings": dict(read_back.get(face, {}))}
            for face, mm_per_px in layout.mm_per_px.items()
        }
        with self.database.writing("record the profile") as connection:
            row = insert(ProfileRow).values(
                part_id=part_id,
                started_at=datetime.now(UTC),
                source=layout.kind,
                model=detector.model,
                device=detector.device,
                thresholds=detector.thresholds,
                recipe_id=_recipe_id(connection, setup.recipe),
                calibration={"faces": faces, **layout.calibration},
                coverage="measured" if layout.measured else "assumed",
                plc_part_id=plc_part_id,
                shadow=shadow,
                **asdict(tags or Tags()),
            )
            profile_id = connection.execute(row.returning(ProfileRow.id)).scalar_one()
            digest.refresh(connection, [profile_id])
        return profile_id

    def finish(self, profile_id: int, grade: Grade, profile: Profile) -> None:
        verdict = {
            "profile_id": profile_id,
            "ended_at": datetime.now(UTC),
            "verdict": grade.verdict.value,
            "reason": grade.reason,
            "code": int(grade.code),
            "defect_count": grade.defect_count,
            "worst_class": grade.worst_class,
            "frames": profile.frames,
            "length_mm": profile.length_mm,
            "length_px": profile.extent_wh[0],
            "height_px": profile.extent_wh[1],
        }
        with self.database.writing("record the verdict") as connection:
            connection.execute(insert(VerdictRow), verdict)
            _add_detections(connection, profile_id, profile.defects, is_defect=True)
            digest.refresh(connection, [profile_id])

    def add_evidence(
        self,
        profile_id: int,
        overview: Image | None,
        crops: Sequence[bytes | None],
        traces: Sequence[Defect],
    ) -> None:
        """`crops` follow the order of the defects. Files go first, so no row points at nothing."""
        with as_store_error("store evidence"):
            folder = self._evidence_folder()
            whole = None if overview is None else encode_jpeg(overview, _OVERVIEW_QUALITY)
            files = {}
            for number, jpeg in enumerate([whole, *crops]):
                if jpeg:
                    files[number] = folder / f"{profile_id}-{number or 'overview'}.jpg"
                    files[number].write_bytes(jpeg)
            defects = select(DetectionRow.id).filter_by(profile_id=profile_id).order_by("id")
            with self.database.writing("store evidence") as connection:
                shown = [None, *connection.scalars(defects)]
                rows = [
                    {
                        "profile_id": profile_id,
                        "detection_id": shown[number],
                        "path": file.relative_to(self._data_dir).as_posix(),
                        "size": file.stat().st_size,
                    }
                    for number, file in files.items()
                ]
                if rows:
                    connection.execute(insert(ImageRow), rows)
                _add_detections(connection, profile_id, traces, is_defect=False)

    def add_signals(self, signals: Sequence[Signal]) -> None:
        with self.database.writing("record a signal") as connection:
            connection.execute(insert(SignalRow), [vars(signal) for signal in signals])

    def close(self) -> None:
        self._held.close()

    def _evidence_folder(self) -> Path:
        folder = self._data_dir / "evidence" / f"{datetime.now(UTC):%Y-%m-%d}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def _recipe_id(connection: Connection, recipe: Recipe) -> int | None:
    """A recipe gets its next version whenever its files differ from every earlier one's."""
    if recipe.name is None:
        return None
    content = {"name": recipe.name, "text": recipe.text, "taught": recipe.taught_text}
    if known := connection.scalar(select(RecipeRow.id).filter_by(**content)):
        return known
    versions = connection.scalar(select(func.count()).where(RecipeRow.name == recipe.name)) or 0
    row = insert(RecipeRow).values(**content, version=versions + 1)
    return connection.execute(row.returning(RecipeRow.id)).scalar_one()


def _add_detections(
    connection: Connection, profile_id: int, found: Sequence[Defect], is_defect: bool
) -> None:
    rows = [
        {
            "profile_id": profile_id,
            "is_defect": is_defect,
            "score": defect.score,
            "outcome": defect.outcome,
            "rule": defect.rule,
            **dict(zip(("x0_px", "y0_px", "x1_px", "y1_px"), defect.xyxy, strict=True)),
            **place_columns(defect),
        }
        for defect in found
    ]
    if rows:
        connection.execute(insert(DetectionRow), rows)
