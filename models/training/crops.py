"""Cuts augmented training crops from the two views that the detector sees."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from camera.defects import render_mark
from camera.images import Image
from models.inference.tiling import PAD_GREY
from models.training.healing import SAME_METAL_LEVELS, metal_colour
from models.training.labels import LabelledFrame, Labels

_LUMA_BGR = np.array([0.114, 0.587, 0.299])
_PASTED_KINDS = ("dirt_spot", "dirt_spot", "scratch", "impact")
_PASTED_FAINTEST = 24.0


@dataclass(frozen=True)
class View:
    """A frame at `oversampling` times the scale at which the detector sees it."""

    frame: LabelledFrame
    oversampling: int = 1


def whole_view(frame: LabelledFrame, tile_px: int) -> View:
    """Kept at twice the final size, so that a zoomed crop stays sharp."""
    scale = 2 * tile_px / max(frame.image.shape[:2])
    height, width = (max(round(side * scale), 1) for side in frame.image.shape[:2])
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    image = np.asarray(cv2.resize(frame.image, (width, height), interpolation=method), np.uint8)
    return View(LabelledFrame(image, frame.labels.moved(scale * np.eye(2, 3))), 2)


def cut_crop(view: View, side_px: int, rng: Generator) -> LabelledFrame:
    """A square crop, most often on or near a defect, mirrored and zoomed at random."""
    frame, factor = view.frame, view.oversampling
    turn = np.diag(rng.choice([-1.0, 1.0], 2))
    if rng.random() < 0.6:  # the rest keep the sensor's own pixels, as tiles do
        turn *= np.exp(rng.uniform(-0.3, 0.3))
    side = side_px * factor
    centre = _pick_centre(frame, side, rng).round()
    affine = np.column_stack([turn, side / 2 - turn @ centre])
    # Labels measure from a pixel's corner, OpenCV from its centre.
    on_centres = np.column_stack([turn, affine[:, 2] + turn.sum(axis=1) / 2 - 0.5])
    image = cv2.warpAffine(frame.image, on_centres, (side, side), borderValue=(PAD_GREY,) * 3)
    if factor > 1:
        image = cv2.resize(image, (side_px, side_px), interpolation=cv2.INTER_AREA)
    return LabelledFrame(np.asarray(image, np.uint8), frame.labels.moved(affine / factor))


def plain_crop(view: View, side_px: int, rng: Generator) -> LabelledFrame:
    """Unaugmented, and padded where the detector would pad."""
    frame, factor = view.frame, view.oversampling
    side, wh = side_px * factor, np.array(frame.image.shape[1::-1])
    x, y = np.clip(_pick_centre(frame, side, rng) - side / 2, 0, np.maximum(wh - side, 0)).astype(
        int
    )
    image = np.full((side, side, 3), PAD_GREY, np.uint8)
    part = frame.image[y : y + side, x : x + side]
    image[: len(part), : part.shape[1]] = part
    shrunk = cv2.resize(image, (side_px, side_px), interpolation=cv2.INTER_AREA)
    moved = frame.labels.moved(np.array([[1, 0, -x], [0, 1, -y]]) / factor)
    return LabelledFrame(np.asarray(shrunk, np.uint8), moved)


def mosaic(crops: Sequence[LabelledFrame], rng: Generator) -> LabelledFrame:
    """The middles of four crops, around a random point."""
    side = len(crops[0].image)
    x, y = rng.integers(side // 4, 3 * side // 4, 2).tolist()
    image, labels = np.empty_like(crops[0].image), Labels.of((), (), ())
    quarters = ((0, 0, x, y), (x, 0, side, y), (0, y, x, side), (x, y, side, side))
    for crop, (x0, y0, x1, y1) in zip(crops, quarters, strict=True):
        dx, dy = (x0 + x1 - side) // 2, (y0 + y1 - side) // 2
        image[y0:y1, x0:x1] = crop.image[y0 - dy : y1 - dy, x0 - dx : x1 - dx]
        labels += crop.labels.moved(np.array([[1, 0, dx], [0, 1, dy]])).within((x0, y0, x1, y1))
    return LabelledFrame(image, labels)


def _pick_centre(frame: LabelledFrame, side: int, rng: Generator) -> NDArray[np.float64]:
    wh = np.array(frame.image.shape[1::-1])
    centre = rng.uniform(0, wh)
    draw = rng.random()
    if len(frame.labels) and draw < 0.9:
        label = rng.integers(len(frame.labels))
        on_defect = (
            frame.labels.centre[label] + rng.uniform(-0.7, 0.7, 2) @ frame.labels.half_axes[label]
        )
        # Clean metal is most likely found beside a defect, and is the negative that matters.
        spread = rng.uniform(-0.4, 0.4, 2) if draw < 0.58 else rng.normal(0, (2.5, 0.7))
        centre = on_defect + spread * side
    inset = np.minimum(0.45 * side, 0.4 * wh)
    return np.asarray(np.clip(centre, inset, wh - inset))


def paste_mark(
    crop: LabelledFrame, source: LabelledFrame, names: Sequence[str], rng: Generator
) -> LabelledFrame:
    """Draws a rendered defect on `crop` where it has the colour of metal labelled in `source`."""
    if not len(source.labels):
        return crop
    side = len(crop.image)
    metal = metal_colour(source, rng)
    x, y = rng.integers(0, side - 32, 2).tolist()
    grain = float(crop.image[y : y + 32, x : x + 32, 1].std())
    kind = str(rng.choice(_PASTED_KINDS))
    mark = render_mark(kind, rng, (side - x, side - y), grain, _PASTED_FAINTEST)
    height, width = mark.shade.shape
    beneath = cv2.resize(
        crop.image[y : y + height, x : x + width], (2, 2), interpolation=cv2.INTER_AREA
    )
    if np.abs(beneath - metal).max() > SAME_METAL_LEVELS or mark.contrast < 4 * grain:
        return crop
    image = crop.image.copy()
    mark.draw(image, x, y)
    pasted = Labels.of((x + width / 2, y + height / 2), mark.half_axes_px, names.index(kind))
    return LabelledFrame(image, crop.labels + pasted)


def recolour(image: Image, rng: Generator) -> Image:
    """Another finish, belt and lamp, or a mono camera: colour must not predict the class."""
    grey = np.tile(_LUMA_BGR, (3, 1))
    hue = rng.uniform(-np.pi, np.pi) if rng.random() < 0.4 else rng.normal(0, 0.15)
    saturation = 0 if rng.random() < 0.12 else rng.uniform(0.5, 1.4)
    turn = cv2.Rodrigues(np.full(3, hue / np.sqrt(3)))[0]
    mix = (grey + saturation * turn @ (np.eye(3) - grey)) * rng.normal(1, 0.04, (3, 1))
    contrast = np.exp(rng.uniform(-0.3, 0.3))
    offset = np.full(3, 128 * (1 - contrast) + rng.uniform(-35, 35))
    return np.asarray(cv2.transform(image, np.column_stack([mix * contrast, offset])), np.uint8)


def relight(image: Image, rng: Generator) -> Image:
    """A brighter or dimmer lamp, and stronger or paler colours."""
    grey = np.tile(_LUMA_BGR, (3, 1))
    mix = (grey + rng.uniform(0.3, 1.7) * (np.eye(3) - grey)) * rng.uniform(0.7, 1.3)
    return np.asarray(cv2.transform(image, mix), np.uint8)
