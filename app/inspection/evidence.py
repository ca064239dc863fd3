"""The pictures that back a verdict."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from app.inspection.grading import Defect
from camera.images import Image, encode_jpeg

_CROP_MARGIN_PX = 64
_CROP_MAX_PX = 960
_THUMBNAIL_PX = 640
_OVERVIEW_MAX_PX = 8000
_MARK_BGR = (48, 48, 230)


def shrunk(image: Image, longest_px: int) -> Image:
    return _scaled(image, min(longest_px / max(image.shape[:2]), 1))


def thumbnail(image: Image) -> Image:
    return shrunk(image, _THUMBNAIL_PX)


def crop_jpeg(image: Image, xyxy: NDArray[np.floating]) -> bytes:
    x0, y0, x1, y1 = np.maximum(xyxy + np.array([-1, -1, 1, 1]) * _CROP_MARGIN_PX, 0).astype(int)
    return encode_jpeg(shrunk(image[y0:y1, x0:x1], _CROP_MAX_PX))


def overview(thumbnails: Sequence[Image], windows: NDArray[np.integer]) -> Image:
    """The profile from end to end: each thumbnail where its frame's window lies."""
    extent_wh = windows[:, 2:].max(axis=0)
    scale = min(
        thumbnails[0].shape[1] / (windows[0, 2] - windows[0, 0]), _OVERVIEW_MAX_PX / extent_wh.max()
    )
    canvas = np.zeros((*(np.ceil(extent_wh[::-1] * scale).astype(int) + 1), 3), np.uint8)
    for picture, (x0, _, x1, _) in zip(thumbnails, windows, strict=True):
        fitted = _scaled(picture, (x1 - x0) * scale / picture.shape[1])
        place = canvas[: len(fitted), int(x0 * scale) :][:, : fitted.shape[1]]
        place[:] = fitted[: len(place), : place.shape[1]]
    return canvas[:-1, :-1]


def marked_up(image: Image, defects: Sequence[Defect]) -> Image:
    """A copy of the frame with each defect boxed and named."""
    canvas = image.copy()
    text_px = max(max(image.shape[:2]) // 80, 12)
    line_px, font = max(text_px // 10, 1), cv2.FontFace("sans")
    for defect in defects:
        x0, y0, x1, y1 = (
            round(side) for side in np.add(defect.xyxy, np.array([-2, -2, 2, 2]) * line_px)
        )
        cv2.rectangle(canvas, (x0, y0), (x1, y1), _MARK_BGR, line_px)
        baseline = y0 - text_px // 2 if y0 > 2 * text_px else y0 + text_px
        cv2.putText(canvas, defect.label, (max(x0, 0), baseline), _MARK_BGR, font, text_px, 600)
    return canvas


def _scaled(image: Image, scale: float) -> Image:
    height, width = (max(round(side * scale), 1) for side in image.shape[:2])
    return np.asarray(cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
