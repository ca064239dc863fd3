"""Thins out the faint cells of a dense answer, of which plain metal gives tens of thousands."""

from typing import Any

FAINT_SCORE = 0.3
_ALL, _BEFORE, _AFTER = slice(None), slice(None, -1), slice(1, None)
_STEPS = (
    ((_ALL, _BEFORE), (_ALL, _AFTER)),
    ((_BEFORE, _ALL), (_AFTER, _ALL)),
    ((_BEFORE, _BEFORE), (_AFTER, _AFTER)),
    ((_BEFORE, _AFTER), (_AFTER, _BEFORE)),
)


def keep_faint_peaks(scores: Any) -> None:
    """Zeroes each faint score that one of its eight neighbours beats, so every peak stays.

    `scores` is (classes, rows, columns), in NumPy or PyTorch.
    """
    beaten = scores < 0
    for here, there in _STEPS:
        first, second = scores[:, *here], scores[:, *there]
        beaten[:, *here] |= first < second
        beaten[:, *there] |= second < first
    scores *= ~beaten | (scores >= FAINT_SCORE)
