"""A YOLO set whose data.yaml says where each split's images are."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from camera.images import SUFFIXES, list_images
from models.training.datasets import yolo
from models.training.datasets.entry import LABEL_SUFFIXES, SPLITS, BadLabel, Entry, read_lines


def described_entries(
    description: dict[str, Any], file: Path, names: Sequence[str]
) -> Iterator[Entry]:
    used: set[Path] = set()
    for split in SPLITS:
        about = Entry(file, split=split)
        try:
            images = _images(description, file, split)
        except BadLabel as error:
            # Exports name a test folder even where there is none.
            (about.warning if split == "test" else about.error)("missing image", str(error))
            images = []
        labels = list(map(_label_file, images))
        used.update(labels)
        for image, label in zip(images, labels, strict=True):
            entry = yolo.read_labels(label, names) if label.exists() else _unlabelled(image, label)
            entry.image, entry.split = image, split
            yield entry
        if absent := [label for label in labels if not label.exists()]:
            some = f"{len(absent)} {split} images, such as {absent[0].stem},"
            about.warning("unlabelled", f"{some} have no label file and count as defect-free")
        if about.problems:
            yield about
    for folder in sorted({label.parent for label in used}):
        for label in sorted(set(folder.glob("*.txt")) - used):
            if yolo.looks_like_labels(label) and not _has_image(label):  # a list may skip some
                orphan = Entry(label)
                orphan.warning("missing image", "no image has these labels")
                yield orphan


def _images(description: dict[str, Any], file: Path, split: str) -> list[Path]:
    """A split is a folder, a text file that lists images, or several. Raises `BadLabel`."""
    # The `path` of a downloaded set is often its maker's, and Roboflow's folders start with "../".
    roots = [file.parent / str(description.get("path") or ""), file.parent]

    def located(name: str, *more_roots: Path) -> Path:
        name = name.strip().replace("\\", "/")
        forms = (name, name.removeprefix("../"))
        places = [root / form for root in (*more_roots, *roots) for form in forms]
        found = next((place for place in places if place.exists()), places[0])
        return Path(os.path.normpath(found))

    images, named = [], description.get(split) or []
    for place in map(located, map(str, named if isinstance(named, list) else [named])):
        if place.is_dir():
            images += list_images(place)
        elif place.is_file():
            images += (located(line, place.parent) for line in read_lines(place) if line.strip())
        else:
            raise BadLabel(f"'{split}' names {place}, which is not a folder")
    return images


def _label_file(image: Path) -> Path:
    for folder in image.parents:
        if folder.name == "images":
            apart = (folder.with_name("labels") / image.relative_to(folder)).with_suffix(".txt")
            beside = image.with_suffix(".txt")
            return beside if beside.exists() and not apart.exists() else apart
    return image.with_suffix(".txt")


def _unlabelled(image: Path, label: Path) -> Entry:
    """A labelling tool that was switched to another format leaves such files."""
    entry = Entry(image)
    endings = (*LABEL_SUFFIXES, *map(str.upper, LABEL_SUFFIXES))
    others = (place.with_suffix(ending) for place in (label, image) for ending in endings)
    if other := next((file for file in others if file.exists()), None):
        entry.error("bad label", f"in this YOLO set its labels must be in {label}", other)
    return entry


def _has_image(label: Path) -> bool:
    beside_images = Path(*("images" if part == "labels" else part for part in label.parts))
    forms = (*SUFFIXES, *map(str.upper, SUFFIXES))
    return any(place.with_suffix(s).exists() for place in (label, beside_images) for s in forms)
