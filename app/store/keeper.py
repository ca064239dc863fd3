"""Stores full frames, and keeps all evidence within its room, in a thread of its own."""

import logging
import queue
import shutil
import threading
import time
import uuid
from collections.abc import Sequence
from typing import Any

from sqlalchemy import insert

from app.config import StorageConfig
from app.errors import StoreError
from app.store.database import Database, as_store_error
from app.store.retention import Shelf
from app.store.tables import FrameRow, ImageRow
from camera.images import Image, encode_jpeg

_WAITING, _WAITING_WITH_DEFECTS = 6, 12
_BOXES_KEPT = 200
_SIFTED_AT_ONCE = 32
_PROFILES_A_FOLDER = 1000
_TIDY_S = 30
_SHARE_OF_A_FULL_DISK = 0.1

_log = logging.getLogger(__name__)


class Keeper:
    def __init__(self, database: Database, config: StorageConfig, reserve_mb: float) -> None:
        """With less than `reserve_mb` free, the frames take no more room than they have."""
        self._database, self._config, self._reserve_mb = database, config, reserve_mb
        self._frames, self._pictures = Shelf(database, FrameRow), Shelf(database, ImageRow)
        self._sifted, self._tidy_at = 0, 0.0
        self.unsaved = 0
        self._queue: queue.Queue[tuple[Image, dict[str, Any]] | None]
        self._queue = queue.Queue(_WAITING_WITH_DEFECTS)
        self._thread = threading.Thread(target=self._run, name="evidence", daemon=True)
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
        """The station's own probe of the disk raises the alarm when anything here fails."""
        while True:
            if time.monotonic() >= self._tidy_at:
                self._tidy()
            try:
                if (frame := self._queue.get(timeout=1)) is None:
                    return
                with as_store_error("store a frame"):
                    self._store(*frame)
            except queue.Empty:
                pass
            except StoreError:
                self.unsaved += 1

    def _tidy(self) -> None:
        config, self._tidy_at = self._config, time.monotonic() + _TIDY_S
        quotas_gb = {self._frames: config.frames_gb, self._pictures: config.pictures_gb}
        try:
            with as_store_error("delete old evidence"):
                for shelf, quota_gb in quotas_gb.items():
                    shelf.measure()
                    shelf.make_room(quota_gb * 1e9, config.recent_frames)
                    if shelf.expire(config.keep_days):
                        self._tidy_at = time.monotonic() + 1
        except StoreError as error:
            _log.warning(error)

    def _store(self, image: Image, row: dict[str, Any]) -> None:
        data_dir, shelf, quota = self._database.data_dir, self._frames, self._config.frames_gb * 1e9
        if (free := shutil.disk_usage(data_dir).free) < self._reserve_mb * 1e6:
            quota = min(quota, max(shelf.size, _SHARE_OF_A_FULL_DISK * free))
        jpeg, key = encode_jpeg(image), row["profile_id"]
        if not shelf.make_room(quota - len(jpeg), self._config.recent_frames):
            raise StoreError("there is no room for more frames")
        path = f"full-frames/{key // _PROFILES_A_FOLDER}/{key}-{uuid.uuid4().hex[:12]}.jpg"
        file, (height, width) = data_dir / path, image.shape[:2]
        file.parent.mkdir(parents=True, exist_ok=True)
        new = insert(FrameRow).values(width_px=width, height_px=height, path=path, size=len(jpeg))
        try:
            file.write_bytes(jpeg)
            with self._database.writing("record a frame") as connection:
                shelf.newest = connection.execute(new.returning(FrameRow.id), row).scalar_one()
        except (StoreError, OSError):
            file.unlink(missing_ok=True)
            raise
        shelf.size += len(jpeg)
        self._sift(shelf.newest - self._config.recent_frames)

    def _sift(self, up_to: int) -> None:
        """Of the passes that have left the rolling window, only the sample stays."""
        if up_to >= self._sifted + _SIFTED_AT_ONCE:
            left = FrameRow.id.between(self._sifted + 1, up_to)
            unsampled = FrameRow.profile_id % self._config.pass_sample != 0
            while rows := self._frames.oldest(left, self._frames.passed, unsampled):
                self._frames.delete(rows)
            self._sifted = up_to
