"""Checks a fast path against the float model, on a probe frame."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models.detections import Detections
from models.inference.backend import Backend
from models.inference.tiling import plan_tiles

_STRONGEST_CELLS = 50
_SCORE_RANGE = (0.002, 0.95)
_MAX_LOGIT_ERROR = 0.5
_MAX_BOX_ERROR = 0.2


@dataclass(frozen=True)
class Probe:
    """A tile-sized frame and the float model's answer in every cell of it."""

    image: NDArray[np.uint8]
    expected: Detections

    @staticmethod
    def answered_by(reference: Backend, tile_px: int) -> "Probe":
        image = _probe_frame(tile_px)
        return Probe(image, _answer(reference, image))

    def disagreement(self, backend: Backend) -> str | None:
        """How `backend` strays from the float model, or None if it does not.

        Scores are compared as log-odds, so the check also bites when nothing is detected.
        """
        expected, given = self.expected, _answer(backend, self.image)
        if len(given) != len(expected):
            return "its output has another shape"
        cells = np.union1d(*(np.argsort(-a.score)[:_STRONGEST_CELLS] for a in (expected, given)))
        expected, given = expected[cells], given[cells]
        logit_error = np.abs(_logit(expected.score) - _logit(given.score)).mean()
        size_px = np.tile(expected.xyxy[:, 2:] - expected.xyxy[:, :2], 2).clip(min=16)
        box_error = np.median((np.abs(expected.xyxy - given.xyxy) / size_px).max(axis=1))
        if logit_error > _MAX_LOGIT_ERROR:
            return f"its scores are {logit_error:.2f} in log-odds from the float model's"
        if box_error > _MAX_BOX_ERROR:
            return f"its boxes are {box_error:.0%} of their size from the float model's"
        return None


def _answer(backend: Backend, image: NDArray[np.uint8]) -> Detections:
    side = len(image)
    return backend.run(image, plan_tiles((side, side), side), 0)[0]


def _logit(score: NDArray[np.floating]) -> NDArray[np.floating]:
    score = np.clip(score, *_SCORE_RANGE)
    return np.asarray(np.log(score / (1 - score)))


def _probe_frame(side: int) -> NDArray[np.uint8]:
    """Grainy metal below a belt, with specks and a scratch. Drawn, so it holds nobody's data."""
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:side, :side]
    shade = rng.integers(-2, 3, (side, side)) + 20 * x // side
    for spot_x, spot_y in rng.uniform((0.05, 0.3), 0.95, (12, 2)) * side:
        shade[np.hypot(x - spot_x, y - spot_y) < rng.uniform(3, 14)] += rng.choice([-60, -25, 45])
    shade[(np.abs(y - 0.2 * x - 0.6 * side) < 2) & (np.abs(x - side / 2) < side / 4)] += 60
    colour = np.where((y < side // 5)[..., None], (190, 200, 40), (150, 140, 135))
    return np.asarray(np.clip(colour + shade[..., None], 0, 255), np.uint8)
