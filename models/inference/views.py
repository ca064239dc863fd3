"""The pixels of a frame's views, as the CPU path feeds them to a network."""

import cv2
import numpy as np

from camera.images import Image
from models.inference.tiling import PAD_GREY, TilePlan


def draw_view(image: Image, plan: TilePlan, view: int, out: Image | None = None) -> Image:
    """One view in the top left of a padded square, written into `out` if that is given."""
    if view < len(plan.tiles):
        x0, y0, x1, y1 = plan.tiles[view]
        pixels = image[y0:y1, x0:x1]
    else:
        method = cv2.INTER_AREA if plan.whole_scale < 1 else cv2.INTER_LINEAR
        pixels = np.asarray(cv2.resize(image, plan.whole_wh, interpolation=method), np.uint8)
    if out is None:
        out = np.empty((plan.tile_px, plan.tile_px, 3), np.uint8)
    height, width = pixels.shape[:2]
    out[:height, :width] = pixels
    out[height:] = out[:, width:] = PAD_GREY
    return out
