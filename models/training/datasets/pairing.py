"""Finds the image that each label is for, and the images that have none."""

import itertools
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from models.training.datasets.entry import Entry, split_named

_DERIVED_FOLDERS = ("segmentation", "annotationsvisualization", "visualization", "mask")
"""Pictures that tools draw from the labels. They are not defect-free images."""


def closeness(a: Path, b: Path) -> tuple[int, int]:
    """The folders that two paths share from the top, then anywhere."""
    shared = len(Path(os.path.commonpath([a.parent, b.parent])).parts)
    return shared, len(set(a.parent.parts) & set(b.parent.parts)) - len(a.parts)


class Images:
    def __init__(self, files: list[Path]) -> None:
        self.files = [f for f in files if not f.parent.name.lower().startswith(_DERIVED_FOLDERS)]
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for file in self.files:
            self._by_stem[file.stem.casefold()].append(file)

    def named(self, stem: str) -> list[Path]:
        return self._by_stem.get(stem.casefold(), [])

    def pair(self, entry: Entry) -> None:
        """Renamed pairs keep the old name inside, so the label file's own name comes first."""
        stated = PureWindowsPath(entry.image_name)
        found = [] if entry.shares_source else self.named(entry.source.stem)
        found = found or self.named(stated.stem)

        def fit(image: Path) -> tuple[object, ...]:
            same = map(str.__eq__, image.parts[::-1], stated.parts[::-1])
            ending = len(list(itertools.takewhile(bool, same)))
            in_split = entry.split is not None and split_named(*image.parts[-2::-1]) == entry.split
            return ending * entry.shares_source, in_split, closeness(image, entry.source), ending

        fits = list(map(fit, found))
        best = [image for image, own in zip(found, fits, strict=True) if own == max(fits)]
        if len(best) > 1:
            entry.error("missing image", f"the labels could be for {best[0]} or for {best[1]}")
        elif best or entry.embedded:
            entry.image = best[0] if best else entry.source
        elif entry.boxes or entry.image_name:
            name = stated.name or entry.source.stem
            entry.error("missing image", f"the image {name} was not found")

    def unlabelled(self, entries: Sequence[Entry], listed_all: bool) -> Iterator[Entry]:
        """They are defect-free, unless the labels list their clean images too, as COCO's do."""
        labelled = {entry.image for entry in entries if entry.image}
        unpaired = {e.source.stem.casefold() for e in entries if e.image is None}
        unreadable = [
            entry.source.name
            for entry in entries
            if entry.source.suffix.lower() == ".json" and not (entry.usable or entry.image)
            if not entry.image_name
        ]
        folders: dict[Path, list[Path]] = defaultdict(list)
        for image in self.files:
            if image not in labelled and image.stem.casefold() not in unpaired:
                folders[image.parent].append(image)
        mixed = {image.parent for image in labelled}
        for folder, images in folders.items():
            about, some = Entry(folder), f"{len(images)} images, such as {images[0].name},"
            if unreadable:
                about.error("bad label", f"{some} may be labelled in {unreadable[0]}")
            elif listed_all:
                about.warning("unlabelled", f"{some} are in no label file and are not used")
            else:
                yield from (Entry(image, image=image) for image in images)
                if folder in mixed:
                    about.warning(
                        "unlabelled", f"{some} have no label file and count as defect-free"
                    )
            if about.problems:
                yield about


def without_copies(entries: list[Entry]) -> Iterator[Entry]:
    """Sets often ship the same labels in two formats, or as both train and trainval."""
    first: dict[Path, Entry] = {}
    for entry in sorted(entries, key=lambda e: (not e.usable, "trainval" in e.source.stem)):
        kept = first.setdefault(entry.image, entry) if entry.image else entry
        in_two_splits = None not in (kept.split, entry.split) and kept.split != entry.split
        if kept is entry or (in_two_splits and "trainval" not in entry.source.stem):
            yield entry
            continue
        kept.split = kept.split or entry.split
        if not entry.usable:
            kept.warning("duplicate", f"{entry.source} labels this image too, but cannot be read")
        elif len(kept.boxes) != len(entry.boxes):
            counts = f"{len(entry.boxes)} boxes, not {len(kept.boxes)}"
            kept.error("duplicate", f"{entry.source} gives this image {counts}")
