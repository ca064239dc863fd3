"""Recognises frames in which a defect could not be seen, whatever the detector says."""

import numpy as np

from camera.faults import Fault, Reason
from camera.images import Image

_SAMPLES_ACROSS = 160
_DARK_LEVEL, _DARK_SHARE = 24, 0.98
_WHITE_LEVEL, _WHITE_SHARE = 250, 0.2


def screen(image: Image) -> Fault | None:
    """Why `image` cannot prove a pass, or None if it can."""
    if image.size == 0:
        return None
    down, along = (max(side // _SAMPLES_ACROSS, 1) for side in image.shape[:2])
    blue, green, red = image[::down, ::along].transpose(2, 0, 1)
    if np.mean(np.maximum(np.maximum(blue, green), red) < _DARK_LEVEL) >= _DARK_SHARE:
        return Fault(Reason.DARK, "the frame is dark; check the light and the exposure")
    if np.mean(np.minimum(np.minimum(blue, green), red) >= _WHITE_LEVEL) >= _WHITE_SHARE:
        return Fault(Reason.BLOWN_OUT, "the frame is blown out; reduce the exposure")
    return None
