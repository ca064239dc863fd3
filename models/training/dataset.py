"""Reads a YOLO-format data set."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from camera.images import ImageError, list_images, read_image
from models.errors import DatasetError
from models.training.labels import LabelledFrame, Labels

_ROUNDING = 0.01


@dataclass(frozen=True)
class Example:
    """An image file and its labels, as rows of class id, then centre and size in 0..1."""

    path: Path
    rows: NDArray[np.float64]

    def load(self) -> LabelledFrame:
        try:
            image = read_image(self.path)
        except ImageError as error:
            raise DatasetError(f"{self.path}: {error}") from error
        wh = image.shape[1::-1]
        half_axes = (self.rows[:, 3:] * wh / 2)[:, None] * np.eye(2)
        return LabelledFrame(image, Labels.of(self.rows[:, 1:3] * wh, half_axes, self.rows[:, 0]))


@dataclass(frozen=True)
class Split:
    names: list[str]
    examples: list[Example]


def read_split(data: Path, split: str) -> Split:
    """One split of the set that `data`, a data.yaml or its folder, describes.

    An image with an empty label file, or none, is defect-free.
    """
    file = data / "data.yaml" if data.is_dir() else data
    description = _read_description(file)
    names = _class_names(description.get("names"), file)
    folders = description.get(split)
    if not folders:
        raise DatasetError(f"{file}: there is no '{split}' entry")
    root = file.parent / str(description.get("path") or "")
    images: list[Path] = []
    for name in folders if isinstance(folders, list) else [folders]:
        folder = (root / str(name)).absolute()
        if not folder.is_dir():
            raise DatasetError(f"{file}: '{split}' names {folder}, which is not a folder")
        images += list_images(folder)
    examples = [Example(image, _read_rows(_label_file(image), len(names))) for image in images]
    if not any(len(example.rows) for example in examples):
        raise DatasetError(
            f"{file}: '{split}' has {len(images)} images and no labels; "
            "the labels of images/x.jpg belong in labels/x.txt"
        )
    return Split(names, examples)


def _read_description(file: Path) -> dict[str, Any]:
    try:
        # BaseLoader keeps a class called "no" or "010" as the text that it is.
        description = yaml.load(file.read_bytes(), yaml.BaseLoader)
    except OSError as error:
        raise DatasetError(f"{file}: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise DatasetError(f"{file}: not valid YAML: {error}") from error
    if not isinstance(description, dict):
        raise DatasetError(f"{file}: expected the keys 'train', 'val' and 'names'")
    return description


def _class_names(names: object, file: Path) -> list[str]:
    if isinstance(names, dict):
        names = [names.get(str(class_id)) for class_id in range(len(names))]
    if not isinstance(names, list) or not names or not all(n and isinstance(n, str) for n in names):
        raise DatasetError(f"{file}: 'names' must list the classes, numbered from 0 without gaps")
    if len(set(names)) < len(names):
        raise DatasetError(f"{file}: 'names' has a class twice")
    return names


def _label_file(image: Path) -> Path:
    for folder in image.parents:
        if folder.name == "images":
            return (folder.with_name("labels") / image.relative_to(folder)).with_suffix(".txt")
    return image.with_suffix(".txt")


def _read_rows(file: Path, class_count: int) -> NDArray[np.float64]:
    try:
        lines = file.read_text(encoding="utf-8-sig").splitlines() if file.exists() else []
    except (OSError, UnicodeError) as error:
        raise DatasetError(f"{file}: cannot be read as UTF-8 text: {error}") from error
    rows = []
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                rows.append(_parse_row(line, class_count))
            except ValueError as error:
                raise DatasetError(f"{file}, line {number}: {error}") from error
    return np.array(rows).reshape(-1, 5)


def _parse_row(line: str, class_count: int) -> list[float]:
    row = [float(word) for word in line.split()]
    if len(row) != 5:
        raise ValueError(f"expected 'class x y width height', found {len(row)} values")
    if row[0] not in range(class_count):
        raise ValueError(f"class id {row[0]:g} is not one of 0 to {class_count - 1}")
    if not all(math.isfinite(value) and 0 <= value <= 1 + _ROUNDING for value in row[1:]):
        raise ValueError("the box must be given in fractions of the image, from 0 to 1")
    if min(row[3:]) == 0:
        raise ValueError("the box has no area")
    return row
