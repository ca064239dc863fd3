"""Makes a defect-free twin of a labelled frame.

A plant's first frames all show defects, and each class on a few bars only, so the bar's shape and
colour predict the class. Its twin has the same shape and colour, and no defect.
"""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from camera.defects import Plane
from models.training.labels import LabelledFrame

SAME_METAL_LEVELS = 18
_PATCH_PX, _GRAIN_PX, _TRIES = 160, 15, 30
_GRAIN_PEAK, _FLAT_LEVELS = 3.5, 30
_BAND_SHARE = 0.65
_MARGIN_PX, _STRETCH_PX = 24, 640


def metal_colour(frame: LabelledFrame, rng: Generator) -> NDArray[np.floating]:
    """That under one of the frame's labels, since defects lie on metal."""
    at = tuple(rng.choice(frame.labels.centre).tolist())
    return np.asarray(np.median(cv2.getRectSubPix(frame.image, (48, 48), at), axis=(0, 1)))


def is_all_band(frame: LabelledFrame) -> bool:
    """Whether every label runs along most of the frame, so that it could be taken for the bar.

    Healing a shorter one would leave a patch that looks like a defect itself.
    """
    return has_band(frame) and bool(_bands(frame).all())


def has_band(frame: LabelledFrame) -> bool:
    return bool(_bands(frame).any())


def _bands(frame: LabelledFrame) -> NDArray[np.bool_]:
    widths = np.diff(frame.labels.xyxy[:, ::2])[:, 0]
    return np.asarray(widths >= _BAND_SHARE * frame.image.shape[1])


def clean_grain(frame: LabelledFrame, rng: Generator) -> Plane | None:
    """The fine texture of a flat, unlabelled patch of metal, if the frame has one."""
    room = np.array(frame.image.shape[1::-1]) - _PATCH_PX
    if not len(frame.labels) or room.min() <= 0:
        return None
    metal = metal_colour(frame, rng)
    for x, y in rng.integers(0, room, (_TRIES, 2)).tolist():
        patch = frame.image[y : y + _PATCH_PX, x : x + _PATCH_PX]
        coarse = cv2.resize(patch, (16, 16), interpolation=cv2.INTER_AREA)
        window = (x, y, x + _PATCH_PX, y + _PATCH_PX)
        is_metal = np.abs(coarse.mean(axis=(0, 1)) - metal).max() <= 2 * SAME_METAL_LEVELS
        if (
            is_metal
            and np.ptp(coarse, axis=(0, 1)).max() <= _FLAT_LEVELS
            and not any(frame.labels.part(index, window)[0] for index in range(len(frame.labels)))
        ):
            grey = cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY).astype(np.float32)
            grain = grey - cv2.blur(grey, (_GRAIN_PX,) * 2)
            return np.asarray(grain.clip(-_GRAIN_PEAK * grain.std(), _GRAIN_PEAK * grain.std()))
    return None


def healed(frame: LabelledFrame, grain: Plane) -> LabelledFrame:
    """Each label is smoothed along the bar, which keeps ribs and edges, and is given `grain`.

    The labels stay, to show where the frame is worth cropping.
    """
    image, wh = frame.image.copy(), frame.image.shape[1::-1]
    margin = np.array([-1, -1, 1, 1]) * _MARGIN_PX
    for x0, y0, x1, y1 in (frame.labels.xyxy + margin).clip(0, wh * 2).astype(int).tolist():
        region = image[y0:y1, x0:x1]
        height, width = region.shape[:2]
        along = cv2.resize(region, (width // _STRETCH_PX + 1, height), interpolation=cv2.INTER_AREA)
        texture = np.pad(grain, ((0, height), (0, width)), "symmetric")[:height, :width, None]
        smooth = cv2.resize(cv2.blur(along, (1, 3)), (width, height))
        across, down = (
            np.minimum(np.arange(n), np.arange(n)[::-1]).clip(max=_MARGIN_PX).astype(np.float32)
            / _MARGIN_PX
            for n in (width, height)
        )
        share = np.minimum(across, down[:, None])
        mended = cv2.add(smooth, cv2.merge([texture] * 3), dtype=cv2.CV_8U)
        region[:] = cv2.blendLinear(mended, region, share, 1 - share)
    return LabelledFrame(image, frame.labels)
