"""Recognises how a data set is laid out, and pairs its labels with their images."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from camera.images import SUFFIXES, list_files
from models.errors import DatasetError
from models.training.datasets import yolo
from models.training.datasets.coco import read_coco
from models.training.datasets.described import described_entries
from models.training.datasets.entry import (
    LABEL_SUFFIXES,
    SPLITS,
    BadLabel,
    Entry,
    read_bytes,
    read_lines,
    split_named,
)
from models.training.datasets.labelme import read_labelme
from models.training.datasets.pairing import Images, without_copies
from models.training.datasets.voc import read_voc


@dataclass
class Dataset:
    formats: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)

    def add(self, format_name: str, *entries: Entry) -> None:
        self.formats += [format_name] * (format_name not in self.formats)
        self.entries += entries


def read_dataset(path: Path) -> Dataset:
    """`path` is a folder, a data.yaml or one label file. No image is opened yet.

    An image that no label file mentions, or whose label file is empty, is defect-free.
    """
    if not path.exists():
        raise DatasetError(f"{path}: there is no such file or folder")
    path = Path(os.path.normpath(path.absolute()))
    files = list_files(path)
    if file := _description(path, files):
        description = yolo.read_description(file)
        names = yolo.described_names(description, file)
        if any(description.get(split) for split in SPLITS):
            return Dataset(["yolo"], names, list(described_entries(description, file, names)))
        return _searched(file.parent, list_files(file.parent), names)
    return _searched(path, files)


def _description(path: Path, files: list[Path]) -> Path | None:
    """The YAML file at the top of the set. An unpacked archive may add one folder around it."""
    top = {file.relative_to(path).parts[:1] for file in files}
    folders = (path, path.joinpath(*top.pop())) if len(top) == 1 else (path,)
    described = (
        file
        for file in sorted(files, key=lambda file: file.stem != "data")
        if file.suffix.lower() in (".yaml", ".yml") and (file == path or file.parent in folders)
        if file == path or file.stem == "data" or "names" in yolo.read_description(file)
    )
    return next(described, None)


def _searched(path: Path, files: list[Path], names: list[str] | None = None) -> Dataset:
    dataset = Dataset(names=list(names or ()))
    root = path if path.is_dir() else path.parent
    in_annotations = not path.is_dir() and root.name.lower() in ("annotations", "labels", "json")
    nearby = files if path.is_dir() else list_files(root.parent if in_annotations else root)
    images = Images([file for file in nearby if file.suffix.lower() in SUFFIXES])
    classes = yolo.ClassLists(nearby, names)
    for file in files:
        if file.suffix.lower() in LABEL_SUFFIXES and file.name.lower() not in yolo.CLASS_LISTS:
            _read_file(dataset, file, images, classes)
    if not dataset.entries:
        return _without_labels(path, [file for file in files if file in images.named(file.stem)])
    dataset.names += classes.all_names
    for entry in dataset.entries:
        images.pair(entry)
    dataset.entries = list(without_copies(dataset.entries))
    if path.is_dir():
        dataset.entries += list(
            images.unlabelled(dataset.entries, listed_all=dataset.formats == ["coco"])
        )
    _assign_splits(dataset, root, files)
    used = {box.class_name for entry in dataset.entries for box in entry.boxes}
    listed = (
        dataset.names if "yolo" in dataset.formats else filter(used.__contains__, dataset.names)
    )
    dataset.names = list(dict.fromkeys([*listed, *sorted(used)]))
    return dataset


def _read_file(dataset: Dataset, file: Path, images: Images, classes: yolo.ClassLists) -> None:
    if file.suffix.lower() == ".xml":
        dataset.add("voc", read_voc(file))
    elif file.suffix.lower() == ".json":
        _read_json(dataset, file)
    elif images.named(file.stem) or yolo.looks_like_labels(file):
        dataset.add("yolo", yolo.read_labels(file, classes.names_for(file)))


def _read_json(dataset: Dataset, file: Path) -> None:
    try:
        content = json.loads(read_bytes(file))
    except (BadLabel, ValueError, RecursionError) as error:
        dataset.entries.append(broken := Entry(file))
        broken.error("bad label", f"not valid JSON in UTF-8: {error}")
        return
    keys = content.keys() if isinstance(content, dict) else set()
    if keys & {"shapes", "imagePath"}:
        dataset.add("labelme", read_labelme(file, content))
    elif keys & {"images", "annotations"}:
        entries, names = read_coco(file, content)
        dataset.add("coco", *entries)
        dataset.names += names
    else:
        dataset.entries.append(other := Entry(file))
        other.warning("unknown file", "it is neither COCO nor labelme, and was not used")


def _without_labels(path: Path, images: list[Path]) -> Dataset:
    """Its images can still be checked."""
    forms = "in YOLO, Pascal VOC, COCO or labelme form"
    if not images:
        hint = "; a list of classes is no data set by itself" * (path.suffix.lower() == ".txt")
        raise DatasetError(f"{path}: it holds no labels {forms}{hint}")
    whole = Entry(path)
    whole.error("unlabelled", f"{len(images)} images and no labels {forms}")
    return Dataset(entries=[whole, *(Entry(image, image=image) for image in images)])


def _assign_splits(dataset: Dataset, root: Path, files: list[Path]) -> None:
    listed: dict[str, str] = {}
    for name in ("trainval", *SPLITS):
        for file in files:
            if file.name == f"{name}.txt" and not file.parent.name.startswith(("Layout", "Segm")):
                try:
                    lines = [PureWindowsPath(line.strip()).name for line in read_lines(file)]
                except BadLabel as error:
                    raise DatasetError(f"{file}: {error}") from error
                listed |= dict.fromkeys(lines, name.removesuffix("val") or name)
    for entry in dataset.entries:
        image = entry.image or entry.source
        inner = [
            p.relative_to(root).parts[-2::-1]
            for p in (image, entry.source)
            if p.is_relative_to(root)
        ]
        by_folder = split_named(*(name for parts in inner for name in parts))
        entry.split = entry.split or listed.get(image.stem) or listed.get(image.name) or by_folder
