"""Writes profiles, verdicts and evidence. One recorder owns a data folder at a time."""

from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import insert, select

from app.errors import StoreError
from app.inspection.assembly import Profile
from app.inspection.grading import Defect, Grade, Verdict
from app.store.database import as_store_error, open_database
from app.store.tables import DetectionRow, ProfileRow, VerdictRow
from camera.images import encode_jpeg

_INTERRUPTED = Grade(Verdict.UNINSPECTED, "the station stopped before this verdict was recorded")
_NOTHING_SEEN = Profile(0, (0, 0), [], [], [], None)
_OVERVIEW_QUALITY = 80


class Recorder:
    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir
        self._lock = FileLock(data_dir / "station.lock", blocking=False, thread_local=False)
        with as_store_error(f"use the data folder {data_dir}"):
            data_dir.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire()
            except Timeout as error:
                raise StoreError(f"another station is using the data folder {data_dir}") from error
            self._engine = open_database(data_dir)
            with self._engine.begin() as connection:
                unfinished = select(ProfileRow.id).where(~ProfileRow.verdict.has())
                interrupted = connection.scalars(unfinished).all()
        for profile_id in interrupted:
            self.finish(profile_id, _INTERRUPTED, _NOTHING_SEEN)

    def begin(
        self, part_id: str, source: str, model: str, device: str, thresholds: dict[str, float]
    ) -> int:
        """Records that a profile has started, and returns its id."""
        row = insert(ProfileRow).values(
            part_id=part_id,
            started_at=datetime.now(UTC),
            source=source,
            model=model,
            device=device,
            thresholds=thresholds,
        )
        with as_store_error("record the profile"), self._engine.begin() as connection:
            return connection.execute(row.returning(ProfileRow.id)).scalar_one()

    def finish(self, profile_id: int, grade: Grade, profile: Profile) -> None:
        """Returns once the verdict is durable. Images go first, so no row points at nothing."""
        now = datetime.now(UTC)
        stem = f"evidence/{now:%Y-%m-%d}/{profile_id}"
        overview = (
            None if profile.overview is None else encode_jpeg(profile.overview, _OVERVIEW_QUALITY)
        )
        with as_store_error("record the verdict"):
            verdict = insert(VerdictRow).values(
                profile_id=profile_id,
                ended_at=now,
                verdict=grade.verdict.value,
                reason=grade.reason,
                frames=profile.frames,
                length_px=profile.extent_wh[0],
                height_px=profile.extent_wh[1],
                overview=self._save(f"{stem}-overview.jpg", overview),
            )
            detections = [
                _row(profile_id, defect, True, self._save(f"{stem}-{number}.jpg", defect.crop_jpeg))
                for number, defect in enumerate(profile.defects, 1)
            ] + [_row(profile_id, trace, False, None) for trace in profile.traces]
            with self._engine.begin() as connection:
                connection.execute(verdict)
                if detections:
                    connection.execute(insert(DetectionRow), detections)

    def close(self) -> None:
        self._engine.dispose()
        self._lock.release()

    def _save(self, name: str, jpeg: bytes | None) -> str | None:
        if jpeg is None:
            return None
        file = self._data_dir / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(jpeg)
        return name


def _row(profile_id: int, found: Defect, is_defect: bool, crop: str | None) -> dict[str, object]:
    return {
        "profile_id": profile_id,
        "is_defect": is_defect,
        "class_name": found.class_name,
        "score": found.score,
        "crop": crop,
        **dict(zip(("x0_px", "y0_px", "x1_px", "y1_px"), found.xyxy, strict=True)),
    }
