"""The pixels of a frame's passes, as the CPU path feeds them to a network."""

import cv2
import numpy as np

from camera.images import Image
from models.inference.tiling import PAD_GREY, Pass, TilePlan


def draw_pass(image: Image, plan: TilePlan, one: Pass) -> Image:
    """Where nothing needs cutting or padding, this is the frame's own memory."""
    if one.xyxy:
        x0, y0, x1, y1 = one.xyxy
        pixels = image[y0:y1, x0:x1]
    else:
        method = cv2.INTER_AREA if plan.whole_scale < 1 else cv2.INTER_LINEAR
        pixels = np.asarray(cv2.resize(image, plan.whole_wh, interpolation=method), np.uint8)
    right, below = np.subtract(one.input_wh, pixels.shape[1::-1]).tolist()
    if not right and not below:
        return np.ascontiguousarray(pixels)
    padded = cv2.copyMakeBorder(
        pixels, 0, below, 0, right, cv2.BORDER_CONSTANT, value=[PAD_GREY] * 3
    )
    return np.asarray(padded, np.uint8)
