"""Crops, shrinks and marks up the pictures that back a verdict."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from app.inspection.defect import Defect
from camera.images import Image, encode_jpeg

_CROP_MARGIN_PX = 64
_CROP_MAX_PX = 960
_MARK_BGR = (48, 48, 230)


def shrunk(image: Image, longest_px: int) -> Image:
    return scaled(image, min(longest_px / max(image.shape[:2]), 1))


def crop_jpeg(image: Image, xyxy: NDArray[np.floating]) -> bytes:
    x0, y0, x1, y1 = np.maximum(xyxy + np.array([-1, -1, 1, 1]) * _CROP_MARGIN_PX, 0).astype(int)
    return encode_jpeg(shrunk(image[y0:y1, x0:x1], _CROP_MAX_PX))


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


def scaled(image: Image, scale: float) -> Image:
    height, width = (max(round(side * scale), 1) for side in image.shape[:2])
    return np.asarray(cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
