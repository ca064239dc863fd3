"""Plain test frames."""

import cv2
import numpy as np


def metal(seed=0, wh=(640, 480), spots=()):
    """Clean grey metal, with a dark 24 px spot centred on each of `spots`."""
    grain = np.random.default_rng(seed).normal(0, 1.5, (*wh[::-1], 1))
    image = (np.array([160, 150, 145]) + grain).astype(np.uint8)
    for centre in spots:
        cv2.circle(image, centre, 12, (80, 70, 65), cv2.FILLED, cv2.LINE_AA)
    return image


def save(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
    return path
