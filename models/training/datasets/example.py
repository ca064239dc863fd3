"""A labelled image that is fit to train on, and how an entry proves to be one."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from camera.images import Image, ImageError, decode_image, read_image
from models.errors import DatasetError
from models.training.datasets.entry import Entry
from models.training.datasets.labelme import embedded_image
from models.training.labels import LabelledFrame, Labels

_ROUNDING_PX = 1.5
_CARELESS_SHARE = 0.05
_LIKENESS_PX = 32


@dataclass(frozen=True, eq=False)
class Example:
    """An image file and its labels, as rows of class id, then centre and size in 0..1."""

    path: Path
    rows: NDArray[np.float64]
    wh: tuple[int, int] = (0, 0)
    likeness: NDArray[np.float32] = field(default_factory=lambda: np.zeros(0, np.float32))
    """A unit vector of its coarse detail. That of a near-duplicate points the same way."""

    def load(self) -> LabelledFrame:
        try:
            image = _read(self.path)
        except ImageError as error:
            raise DatasetError(f"{self.path}: {error}") from error
        wh = image.shape[1::-1]
        half_axes = (self.rows[:, 3:] * wh / 2)[:, None] * np.eye(2)
        return LabelledFrame(image, Labels.of(self.rows[:, 1:3] * wh, half_axes, self.rows[:, 0]))


def examine(entries: Sequence[Entry], names: Sequence[str]) -> dict[Entry, Example]:
    """Opens every image, and adds to each entry's problems. Those with an image get an example."""
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        examples = threads.map(lambda entry: _examined(entry, names), entries)
        return {entry: found for entry, found in zip(entries, examples, strict=True) if found}


def _read(path: Path) -> Image:
    if path.suffix.lower() != ".json":
        return read_image(path)
    try:
        return decode_image(embedded_image(path))
    except (ValueError, TypeError) as error:
        raise ImageError(f"its imageData is damaged: {error}") from error


def _examined(entry: Entry, names: Sequence[str]) -> Example | None:
    image = None
    try:
        image = None if entry.image is None else _read(entry.image)
    except ImageError as error:
        entry.error("damaged image", str(error), entry.image)
    wh = entry.stated_wh if image is None else (image.shape[1], image.shape[0])
    if entry.stated_wh not in (None, wh):
        stated, real = (" × ".join(map(str, size or ())) for size in (entry.stated_wh, wh))
        entry.error("wrong size", f"the labels are for {stated} pixels, but the image has {real}")
    xyxy = _within(entry, wh) if wh else None
    if entry.image is None or image is None or xyxy is None or wh is None:
        return None
    class_ids = [names.index(box.class_name) for box in entry.boxes]
    rows = np.column_stack([class_ids, (xyxy[:, :2] + xyxy[:, 2:]) / 2, xyxy[:, 2:] - xyxy[:, :2]])
    distinct = np.sort(np.unique(rows, axis=0, return_index=True)[1])
    if len(distinct) < len(rows):
        entry.warning("duplicate", "it gives the same box twice, which counts once")
    return Example(entry.image, rows[distinct], wh, _likeness(image))


def _within(entry: Entry, wh: tuple[int, int]) -> NDArray[np.float64]:
    """The boxes in fractions of the image, cut to it."""
    size = np.tile(wh, 2)
    xyxy = np.array([box.xyxy for box in entry.boxes]).reshape(-1, 4) / (
        size if entry.in_pixels else 1
    )
    inside = xyxy.clip(0, 1)
    for box, given, kept in zip(entry.boxes, xyxy, inside, strict=True):
        where = f"{box.class_name} at {np.rint(given * size).astype(int).tolist()}"
        where += f" reaches outside the image of {wh[0]} × {wh[1]}"
        far = entry.in_pixels and np.abs(given - kept).max() > _CARELESS_SHARE
        if far or (kept[2:] <= kept[:2]).any():
            swapped = (given * size <= size[::-1] + _ROUNDING_PX).all() and given.min() >= 0
            entry.error("outside the image", where + "; x and y may be swapped" * bool(swapped))
        elif (np.abs(given - kept) * size).max() > _ROUNDING_PX:
            entry.warning("outside the image", f"{where}, and is cut to it")
    return np.asarray(inside)


def _likeness(image: Image) -> NDArray[np.float32]:
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    small = cv2.resize(grey, (_LIKENESS_PX,) * 2, interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = (small - cv2.blur(small, (5, 5))).ravel()  # the lighting is common to many images
    return np.asarray(detail / max(float(np.linalg.norm(detail)), 1e-6), np.float32)
