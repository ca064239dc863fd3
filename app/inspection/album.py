"""The pictures of one profile, gathered frame by frame in bounded memory."""

from collections import Counter

import numpy as np

from app.inspection.assembly import MAX_PIECES
from app.inspection.defect import Defect
from app.inspection.evidence import crop_jpeg, scaled
from camera.frame import Frame, Layout
from camera.images import Image
from models import Detections

_FRAME_PX = 640
_OVERVIEW_PX = 8000
_CROP_BYTES = 32 << 20
_BETWEEN_FACES_PX = 4


class Album:
    def __init__(self, layout: Layout) -> None:
        self._mm_per_px = layout.mm_per_px
        self._strips: dict[str, Image] = {}
        self._px_per_mm = self._origin_mm = self._reached_mm = 0.0
        self._crops: dict[tuple[str, int], bytes] = {}
        self._pieces: Counter[str] = Counter()
        self._crop_bytes = 0

    def add(self, frame: Frame, defects: Detections) -> None:
        if frame.image is None:
            return
        self._draw(frame.face, frame.image, frame.offset_px * self._mm_per_px[frame.face])
        for piece, xyxy in enumerate(defects.xyxy, self._pieces[frame.face]):
            if self._crop_bytes > _CROP_BYTES or piece >= MAX_PIECES:
                break
            self._crops[frame.face, piece] = crop = crop_jpeg(frame.image, xyxy)
            self._crop_bytes += len(crop)
        self._pieces[frame.face] += len(defects)

    def crop(self, defect: Defect) -> bytes | None:
        return self._crops.get((defect.face, defect.piece))

    def overview(self) -> Image | None:
        """The profile from end to end, one face under another."""
        width = max(self._px(self._reached_mm), 1)
        between = np.zeros((_BETWEEN_FACES_PX, width, 3), np.uint8)
        strips = [self._strips[face][:, :width] for face in self._mm_per_px if face in self._strips]
        rows = [row for strip in strips for row in (strip, between)]
        return np.vstack(rows[:-1]) if rows else None

    def _px(self, along_mm: float) -> int:
        return round((along_mm - self._origin_mm) * self._px_per_mm)

    def _draw(self, face: str, image: Image, start_mm: float) -> None:
        mm_per_px = self._mm_per_px[face]
        if not self._strips:
            self._px_per_mm = min(_FRAME_PX / max(image.shape), 1) / mm_per_px
            self._origin_mm = self._reached_mm = start_mm
        self._reached_mm = max(self._reached_mm, start_mm + image.shape[1] * mm_per_px)
        while self._px(self._reached_mm) > _OVERVIEW_PX:
            self._px_per_mm /= 2
            for name, strip in self._strips.items():
                half = scaled(strip, 0.5)
                self._strips[name] = np.hstack([half, np.zeros_like(half)])
        picture, x = scaled(image, self._px_per_mm * mm_per_px), self._px(start_mm)
        if face not in self._strips:
            self._strips[face] = np.zeros((len(picture), _OVERVIEW_PX, 3), np.uint8)
        picture = picture[:, max(-x, 0) :]
        place = self._strips[face][: len(picture), max(x, 0) :][:, : picture.shape[1]]
        place[:] = picture[: len(place), : place.shape[1]]
