"""Moves a real defect onto other real metal, so that the metal around it does not predict it."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from camera.defects import Plane
from camera.images import Image
from models.training.crops import View
from models.training.healing import SAME_METAL_LEVELS, feathered
from models.training.labels import LabelledFrame, Labels

_SMALLEST_PX, _FEATHER_PX, _TRIES = 8, 12, 6
_GRAIN_PX, _EDGE_PX = 9, 15
_SAME_HUE_LEVELS, _LEAST_METAL_SHARE = 8, 0.7


def graft(
    crop: LabelledFrame, metal: NDArray[np.floating], donor: View, rng: Generator
) -> LabelledFrame:
    """Adds one of the donor's defects, if it fits where `crop` has the colour `metal`."""
    labels, side = donor.frame.labels, len(crop.image)
    if not len(labels):
        return crop
    chosen = rng.integers(len(labels))
    x0, y0, x1, y1 = labels.xyxy[chosen].clip(0).astype(int).tolist()
    patch = donor.frame.image[y0:y1, x0:x1]
    height, width = (length // donor.oversampling for length in patch.shape[:2])
    if max(width, height) >= side or min(width, height) < _SMALLEST_PX:
        return crop
    for x, y in rng.integers(0, (side - width, side - height), (_TRIES, 2)).tolist():
        place = np.s_[y : y + height, x : x + width]
        beneath = cv2.resize(crop.image[place], (3, 3), interpolation=cv2.INTER_AREA)
        if np.abs(beneath - metal).max() <= 1.5 * SAME_METAL_LEVELS:
            shrunk = cv2.resize(patch, (width, height), interpolation=cv2.INTER_AREA)
            if (relief := _relief(np.asarray(shrunk, np.uint8))) is None:
                return crop
            image, half = crop.image.copy(), np.array([width, height]) / 2
            image[place] = np.rint(image[place] * relief[..., None]).clip(0, 255)
            added = Labels.of(np.add((x, y), half), np.diag(half), labels.class_id[chosen])
            return LabelledFrame(image, crop.labels + added)
    return crop


def _relief(patch: Image) -> Plane | None:
    """Each pixel's brightness over that of the metal around it. None if much of it is belt."""
    height, width = patch.shape[:2]
    colour = cv2.blur(patch, (_GRAIN_PX,) * 2).astype(np.float32)
    hue = colour - colour.mean(axis=2, keepdims=True)
    is_metal = np.abs(hue - np.median(hue[::4, ::4], axis=(0, 1))).max(axis=2) < _SAME_HUE_LEVELS
    if is_metal.mean() < _LEAST_METAL_SHARE:
        return None
    inner = cv2.erode(is_metal.astype(np.float32), np.ones((_EDGE_PX,) * 2))
    window = (max(min(height, width) // 2, _GRAIN_PX) | 1,) * 2
    grey = patch[..., 1].astype(np.float32) + 1
    around = (cv2.blur(grey * inner, window) + 1) / (cv2.blur(inner, window) + 0.01)
    share = inner * cv2.blur(inner, (_EDGE_PX // 2,) * 2) * feathered(width, height, _FEATHER_PX)
    return np.asarray(1 + (grey / around - 1) * share, np.float32)
