"""Recognises frames in which a defect could not be seen, whatever the detector says."""

import numpy as np

from camera.images import Image

_SAMPLES_ACROSS = 160
_DARK_LEVEL, _DARK_SHARE = 24, 0.98
_WHITE_LEVEL, _WHITE_SHARE = 250, 0.2


def screen(image: Image, previous: Image | None = None) -> str | None:
    """Why `image` cannot prove a pass, or None if it can."""
    step = max(min(image.shape[:2]) // _SAMPLES_ACROSS, 1)
    sample = image[::step, ::step]
    blue, green, red = sample.transpose(2, 0, 1)
    if np.mean(np.maximum(np.maximum(blue, green), red) < _DARK_LEVEL) >= _DARK_SHARE:
        return "the frame is dark; check the light and the exposure"
    if np.mean(np.minimum(np.minimum(blue, green), red) >= _WHITE_LEVEL) >= _WHITE_SHARE:
        return "the frame is blown out; reduce the exposure"
    same_sample = previous is not None and np.array_equal(sample, previous[::step, ::step])
    if same_sample and previous is not None and np.array_equal(image, previous):
        return "the frame is identical to the one before; the image may be frozen"
    return None
