"""One split of a data set, ready to train or evaluate on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from models.errors import DatasetError
from models.training.datasets.entry import Entry, Problem
from models.training.datasets.example import Example, examine
from models.training.datasets.layout import Dataset, read_dataset
from models.training.datasets.splitting import held_out

_PROBLEMS_NAMED = 3


@dataclass(frozen=True)
class Split:
    names: list[str]
    examples: list[Example]
    notes: Sequence[str] = ()
    """What the user should know about how it was made up."""


def is_unsplit(dataset: Dataset) -> bool:
    """A set with no validation images gets some of its training images for that."""
    splits = {entry.split or "train" for entry in dataset.entries if entry.image or entry.split}
    return "val" not in splits and ("train" in splits or not splits)


def make_validation_split(examples: dict[Entry, Example]) -> None:
    training = {e: found for e, found in examples.items() if e.split in (None, "train")}
    held = held_out(list(training.values()))
    for entry, example in training.items():
        entry.split = "val" if example in held else "train"


def read_split(path: Path, split: str, skip_bad: bool = False) -> Split:
    """`split` is `train`, `val`, `test` or `all`. Every image in it is opened and checked."""
    dataset = read_dataset(path)
    # Training never reads the validation images, unless it has to choose them.
    choosing = is_unsplit(dataset) and split in ("train", "val")
    wanted = "train" if choosing else split
    entries = [e for e in dataset.entries if wanted in ("all", e.split or "train")]
    examples = examine(entries, dataset.names)
    errors = [p for entry in entries for p in entry.problems if p.severity == "error"]
    if errors and not skip_bad:
        raise DatasetError(_summary(errors, path))
    notes = [f"Left out: {problem}" for problem in errors]
    if choosing:
        make_validation_split(examples)
        held = sum(entry.split == "val" for entry in examples)
        notes.append(
            f"The set has no validation split, so {held} of its {len(examples)} images make one."
        )
    chosen = {
        e: found
        for e, found in examples.items()
        if e.usable and split in ("all", e.split or "train")
    }
    if not chosen:
        others = ", ".join(sorted({entry.split or "train" for entry in dataset.entries} - {split}))
        raise DatasetError(
            f"{path}: there are no usable '{split}' images (other splits: {others or 'none'})"
        )
    if split == "train" and not any(len(example.rows) for example in chosen.values()):
        raise DatasetError(
            f"{path}: 'train' has {len(chosen)} images and no labels; "
            "YOLO's labels of images/x.jpg belong in labels/x.txt"
        )
    elsewhere = {
        e.image for e in dataset.entries if e not in chosen and e.split in ("train", "val")
    }
    if shared := sum(entry.image in elsewhere for entry in chosen):
        notes.append(f"{shared} images are in another split too, so scores on them will flatter.")
    if warnings := sum(p.severity == "warning" for entry in entries for p in entry.problems):
        notes.append(f"`alusight dataset check` has {warnings} warnings about these labels.")
    return Split(dataset.names, list(chosen.values()), notes)


def _summary(errors: list[Problem], path: Path) -> str:
    named = "; ".join(map(str, errors[:_PROBLEMS_NAMED]))
    more = len(errors) - _PROBLEMS_NAMED
    rest = f"; and {more} more, which `alusight dataset check` lists" * (more > 0)
    return f"{named}{rest}. Mend this, or leave those images out with --skip-bad"
