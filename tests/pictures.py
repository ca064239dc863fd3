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


def bar(seed=0, wh=(320, 240), rows=(80, 160), belt=60):
    """A grey bar with a groove, on a dark belt. With equal `rows`, the belt is empty."""
    grey = np.full(wh[::-1], float(belt))
    grey[slice(*rows)] = 160
    grey[slice(*rows)][30:36] = 110
    grey += np.random.default_rng(seed).normal(0, 1.5, grey.shape)
    return np.dstack([grey.astype(np.uint8)] * 3)


def blurred(image, sigma_px=2.5):
    """As through a lens that is out of focus, after which the sensor adds its noise."""
    noise = np.random.default_rng(1).normal(0, 1.5, (*image.shape[:2], 1))
    return np.clip(cv2.GaussianBlur(image, (0, 0), sigma_px) + noise, 0, 255).astype(np.uint8)
