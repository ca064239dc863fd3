"""Divides images so that near-duplicates stay on one side."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from models.inference.neighbours import components
from models.training.datasets.example import Example

SAME_IMAGE = 0.995
_ALIKE = (0.85, 0.95, 0.98, SAME_IMAGE)
_LARGEST_GROUP = 0.3
_VAL_SHARE, _LEAST_VAL_SHARE, _MOST_VAL_SHARE = 0.2, 0.1, 0.4
_BLOCK = 1024


def alike(examples: Sequence[Example], likeness: float) -> Iterator[tuple[int, int]]:
    """The pairs whose pictures agree this well, and those that Roboflow made from one original."""
    vectors = np.array([example.likeness for example in examples])
    for start in range(0, len(examples), _BLOCK):
        pairs = np.argwhere(
            np.triu(vectors[start : start + _BLOCK] @ vectors.T >= likeness, start + 1)
        )
        yield from ((start + a, b) for a, b in pairs.tolist())
    originals: dict[str, int] = {}
    for index, example in enumerate(examples):
        original, copied, _ = example.path.name.partition(".rf.")
        if copied and originals.setdefault(original, index) != index:
            yield originals[original], index


def held_out(examples: Sequence[Example]) -> set[Example]:
    """About a fifth, for validation. A group's names decide its side, so images can be added later.

    Under a fixed camera all images are somewhat alike, so the bar for a near-duplicate is raised
    until no group holds too many.
    """
    for likeness in _ALIKE:
        labels = components(len(examples), list(alike(examples, likeness)))
        if np.bincount(labels).max(initial=0) <= max(_LARGEST_GROUP * len(examples), 1):
            break
    groups = defaultdict(list)
    for label, example in zip(labels.tolist(), examples, strict=True):
        groups[label].append(example)
    held: set[Example] = set()
    for group in sorted(groups.values(), key=_lot):
        wanted = _lot(group) < _VAL_SHARE or len(held) < _LEAST_VAL_SHARE * len(examples)
        if wanted and len(held) + len(group) <= _MOST_VAL_SHARE * len(examples):
            held.update(group)
    return held


def _lot(group: list[Example]) -> float:
    name = min(example.path.name for example in group)
    return int.from_bytes(hashlib.sha256(ascii(name).encode()).digest()[:4]) / 2**32
