"""Everything that is worth knowing about a data set before training on it."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from models.training.datasets.entry import SPLITS, Entry
from models.training.datasets.example import Example, examine
from models.training.datasets.layout import read_dataset
from models.training.datasets.splits import is_unsplit, make_validation_split
from models.training.datasets.splitting import SAME_IMAGE, alike

_NEAR_DUPLICATE = 0.98
_PERCENTILES = {"smallest": 0, "p5": 5, "median": 50, "p95": 95, "largest": 100}


def check_dataset(path: Path) -> dict[str, Any]:
    """Counts are of what the label files describe, whether or not their images are there."""
    dataset = read_dataset(path)
    examples = examine(dataset.entries, dataset.names)
    if made_here := is_unsplit(dataset) and bool(examples):
        make_validation_split(examples)
    _note_duplicates(examples)
    images = [e for e in dataset.entries if e.image or e.image_name or e.boxes or not e.in_pixels]
    boxes = Counter(box.class_name for entry in images for box in entry.boxes)
    by_split = Counter(entry.split or "train" for entry in images)
    sides = np.sort(np.vstack([np.empty((0, 2)), *(_sides_px(e, examples.get(e)) for e in images)]))
    return {
        "format": "+".join(dataset.formats) or "unknown",
        "images": len(images),
        "boxes": boxes.total(),
        "usable_images": sum(entry.usable for entry in examples),
        "defect_free_images": sum(entry.usable and not entry.boxes for entry in examples),
        "classes": dataset.names,
        "class_boxes": {name: boxes[name] for name in dataset.names},
        "splits": {split: by_split[split] for split in SPLITS if by_split[split]},
        "split_made_here": made_here,
        "box_px": {
            side: dict(
                zip(
                    _PERCENTILES,
                    np.percentile(px, list(_PERCENTILES.values())).round(1).tolist(),
                    strict=True,
                )
            )
            for side, px in zip(("short_side", "long_side"), sides.T, strict=True)
            if len(px)
        },
        "problems": [
            {**vars(problem), "file": str(problem.file)}
            for entry in dataset.entries
            for problem in entry.problems
        ],
    }


def _sides_px(entry: Entry, example: Example | None) -> Any:
    if example:
        return example.rows[:, 3:] * example.wh
    xyxy = np.array([box.xyxy for box in entry.boxes if entry.in_pixels]).reshape(-1, 4)
    return xyxy[:, 2:] - xyxy[:, :2]


def _note_duplicates(examples: dict[Entry, Example]) -> None:
    entries, found = list(examples), list(examples.values())
    noted = set()
    for a, b in alike(found, _NEAR_DUPLICATE) if found else ():
        first, second = (entries[index].split or "train" for index in (a, b))
        if first != second and b not in noted:
            noted.add(b)
            how = (
                "the same as"
                if found[a].likeness @ found[b].likeness >= SAME_IMAGE
                else "much like"
            )
            message = f"this {second} image is {how} {found[a].path} in {first}"
            entries[b].warning("duplicate", message, found[b].path)
