"""YOLO: a text file for each image, with the class names in data.yaml or classes.txt."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from models.errors import DatasetError
from models.training.datasets.entry import BadLabel, Box, Entry, read_bytes, read_lines
from models.training.datasets.pairing import closeness

CLASS_LISTS = ("classes.txt", "classes.names", "obj.names")
_ROUNDING = 0.01
_LEVELS_ABOVE = 3


def read_description(file: Path) -> dict[str, Any]:
    try:
        # BaseLoader keeps a class called "no" or "010" as the text that it is.
        description = yaml.load(read_bytes(file), yaml.BaseLoader)
    except BadLabel as error:
        raise DatasetError(f"{file}: {error}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise DatasetError(f"{file}: not valid YAML: {error}") from error
    return description if isinstance(description, dict) else {}


def described_names(description: dict[str, Any], file: Path) -> list[str]:
    names = description.get("names")
    if isinstance(names, dict):
        names = [names.get(str(class_id)) for class_id in range(len(names))]
    if not isinstance(names, list) or not names or not all(n and isinstance(n, str) for n in names):
        raise DatasetError(f"{file}: 'names' must list the classes, numbered from 0 without gaps")
    return _distinct(names, file)


def listed_names(file: Path) -> list[str]:
    try:
        names = [line.strip() for line in "\n".join(read_lines(file)).rstrip().split("\n")]
    except BadLabel as error:
        raise DatasetError(f"{file}: {error}") from error
    if not all(names):
        raise DatasetError(f"{file}: line {names.index('') + 1} is empty, so the ids are in doubt")
    return _distinct(names, file)


class ClassLists:
    """Finds the names for a label file: in a data.yaml above it, or the nearest classes.txt."""

    def __init__(self, files: Sequence[Path], given: list[str] | None) -> None:
        self._lists = [file for file in files if file.name.lower() in CLASS_LISTS]
        self._given = given
        self._by_folder: dict[Path, list[str] | None] = {}

    @property
    def all_names(self) -> list[str]:
        return [name for names in self._by_folder.values() for name in names or ()]

    def names_for(self, label: Path) -> list[str] | None:
        if label.parent not in self._by_folder:
            self._by_folder[label.parent] = self._given or self._read(label)
        return self._by_folder[label.parent]

    def _read(self, label: Path) -> list[str] | None:
        for file in (folder / "data.yaml" for folder in label.parents[:_LEVELS_ABOVE]):
            if file.is_file():
                return described_names(read_description(file), file)
        nearest = max(self._lists, key=lambda file: closeness(file, label), default=None)
        return listed_names(nearest) if nearest else None


def looks_like_labels(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            words = stream.readline(200).decode("utf-8-sig", "replace").split()
    except OSError:
        return True
    return len(words) > 1 and words[0].replace(".", "").isdigit() and "." in "".join(words[1:])


def read_labels(file: Path, names: Sequence[str] | None) -> Entry:
    entry = Entry(file, in_pixels=False)
    with entry.reading():
        for number, line in enumerate(read_lines(file), 1):
            if line.strip():
                with entry.reading(f"line {number}: "):
                    _add_row(entry, number, [float(word) for word in line.split()], names)
    return entry


def _add_row(entry: Entry, number: int, row: list[float], names: Sequence[str] | None) -> None:
    class_id, *values = row
    if len(values) != 4 and (len(values) < 6 or len(values) % 2):
        raise BadLabel(f"expected 'class x y width height' or a polygon, found {len(row)} values")
    if not all(-_ROUNDING <= value <= 1 + _ROUNDING for value in values):
        raise BadLabel("the box must be given in fractions of the image, from 0 to 1")
    if names is None or class_id not in range(len(names)):
        known = (
            f"is not one of 0 to {len(names) - 1}"
            if names
            else "has no name: there is no data.yaml or classes.txt"
        )
        entry.error("unknown class", f"line {number}: class id {class_id:g} {known}")
        return
    xs, ys = values[::2], values[1::2]
    if len(values) == 4:
        (x, width), (y, height) = xs, ys
        xyxy = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    else:
        xyxy = (min(xs), min(ys), max(xs), max(ys))
    entry.boxes.append(Box(names[int(class_id)], xyxy))


def _distinct(names: list[str], file: Path) -> list[str]:
    if len(set(names)) < len(names):
        raise DatasetError(f"{file}: it names a class twice")
    return names
