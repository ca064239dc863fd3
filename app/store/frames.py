"""Keeps full frames, within their share of the disk, in a thread of its own."""

import itertools
import queue
import shutil
import threading
import uuid
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, func, insert, select

from app.config import StorageConfig
from app.errors import StoreError
from app.store.database import Database, as_store_error
from app.store.tables import FrameRow, OverrideRow, ReviewRow, VerdictRow
from app.verdict import Verdict
from camera.images import Image, encode_jpeg

_WAITING, _WAITING_WITH_DEFECTS = 6, 12
_BOXES_KEPT = 200
_AT_ONCE = 32
_PROFILES_A_FOLDER = 1000

_UNTOUCHED = [
    ~select(table.id).where(table.profile_id == FrameRow.profile_id).exists()
    for table in (ReviewRow, OverrideRow)
]
_PASSED = (
    select(VerdictRow.verdict)
    .where(VerdictRow.profile_id == FrameRow.profile_id, VerdictRow.verdict == Verdict.PASS)
    .exists()
)


class FrameKeeper:
    """The frames of a profile that an engineer has reviewed, pinned or overridden always stay."""

    def __init__(self, database: Database, config: StorageConfig, reserve_mb: float) -> None:
        """With less than `reserve_mb` free, the frames take no more room than they have."""
        self._database, self._config, self._reserve_mb = database, config, reserve_mb
        with database.reading() as connection:
            self._size = int(connection.scalar(select(func.total(FrameRow.size))) or 0)
        self._sifted = 0
        self.unsaved = 0
        self._queue: queue.Queue[tuple[Image, dict[str, Any]] | None]
        self._queue = queue.Queue(_WAITING_WITH_DEFECTS)
        self._thread = threading.Thread(target=self._run, name="frames", daemon=True)
        self._thread.start()

    def add(
        self,
        profile_id: int,
        face: str,
        from_mm: float,
        mm_per_px: float,
        image: Image,
        boxes: Sequence[Sequence[int]],
        wait: bool,
    ) -> None:
        """Unless told to `wait`, it drops a frame that a slow disk has no time for."""
        if not self._config.frames_gb:
            return
        room = _WAITING_WITH_DEFECTS if boxes else _WAITING
        if not self._thread.is_alive() or (not wait and self._queue.qsize() >= room):
            self.unsaved += 1
            return
        place = {"profile_id": profile_id, "face": face, "from_mm": from_mm, "mm_per_px": mm_per_px}
        self._queue.put((image, place | {"boxes": boxes[:_BOXES_KEPT]}))

    def close(self) -> None:
        if self._thread.is_alive():
            self._queue.put(None)
            self._thread.join()

    def _run(self) -> None:
        while batch := self._queue.get():
            try:
                with as_store_error("store a frame"):
                    self._store(*batch)
            except StoreError:  # the station's own probe of the disk raises the alarm
                self.unsaved += 1

    def _store(self, image: Image, row: dict[str, Any]) -> None:
        data_dir, quota = self._database.data_dir, self._config.frames_gb * 1e9
        if shutil.disk_usage(data_dir).free < self._reserve_mb * 1e6:
            quota = min(quota, self._size)
        jpeg, key = encode_jpeg(image), row["profile_id"]
        if not self._make_room(quota - len(jpeg)):
            raise StoreError("there is no room for more frames")
        path = f"frames/{key // _PROFILES_A_FOLDER}/{key}-{uuid.uuid4().hex[:12]}.jpg"
        file = data_dir / path
        file.parent.mkdir(parents=True, exist_ok=True)
        row |= {
            "width_px": image.shape[1],
            "height_px": len(image),
            "path": path,
            "size": len(jpeg),
        }
        try:
            file.write_bytes(jpeg)
            with self._database.writing("record a frame") as connection:
                newest = connection.execute(
                    insert(FrameRow).returning(FrameRow.id), row
                ).scalar_one()
        except (StoreError, OSError):
            file.unlink(missing_ok=True)
            raise
        self._size += len(jpeg)
        self._sift(newest - self._config.recent_frames)

    def _sift(self, up_to: int) -> None:
        """Of the passes that have left the rolling window, only the sample stays."""
        if up_to >= self._sifted + _AT_ONCE:
            unsampled = FrameRow.profile_id % self._config.pass_sample != 0
            while self._delete(FrameRow.id.between(self._sifted + 1, up_to), _PASSED, unsampled):
                pass
            self._sifted = up_to

    def _make_room(self, limit: float) -> bool:
        """Old passes go first, then old rejects, and the rolling window last."""
        old = FrameRow.id <= self._sifted
        for tier in ([old, _PASSED], [old], [_PASSED], []):
            while self._size > limit and self._delete(*tier, excess=self._size - limit):
                pass
        return self._size <= limit

    def _delete(self, *conditions: ColumnElement[bool], excess: float | None = None) -> bool:
        """A few of the oldest that match. The search holds no lock that a verdict waits for."""
        query = select(FrameRow.id, FrameRow.size).where(*conditions, *_UNTOUCHED).order_by("id")
        with self._database.reading() as connection:
            rows = _enough(connection.execute(query.limit(_AT_ONCE)).all(), excess)
        if not rows:
            return False
        doomed = delete(FrameRow).where(FrameRow.id.in_([row.id for row in rows]), *_UNTOUCHED)
        with self._database.writing("delete old frames") as connection:
            gone = connection.execute(doomed.returning(FrameRow.path, FrameRow.size)).all()
        self._size -= sum(size for _, size in gone)
        for path, _ in gone:
            (self._database.data_dir / path).unlink(missing_ok=True)
        return True


def _enough(rows: Sequence[Row[int, int]], excess: float | None) -> Sequence[Row[int, int]]:
    if excess is None:
        return rows
    sizes = itertools.accumulate(row.size for row in rows)
    return rows[: 1 + sum(size < excess for size in sizes)]
