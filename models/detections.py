"""Detections, held column by column."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models.boxes import Boxes


@dataclass(frozen=True, eq=False)
class Detections:
    xyxy: Boxes
    """(n, 4) in pixels."""
    score: NDArray[np.float32]
    class_id: NDArray[np.int64]

    @staticmethod
    def of(xyxy: ArrayLike = (), score: ArrayLike = (), class_id: ArrayLike = ()) -> "Detections":
        return Detections(
            np.asarray(xyxy, np.float32).reshape(-1, 4),
            np.asarray(score, np.float32),
            np.asarray(class_id, np.int64),
        )

    @staticmethod
    def concatenate(parts: Iterable["Detections"]) -> "Detections":
        columns = ((part.xyxy, part.score, part.class_id) for part in (Detections.of(), *parts))
        return Detections(*map(np.concatenate, zip(*columns, strict=True)))

    def __len__(self) -> int:
        return len(self.score)

    def __getitem__(self, rows: NDArray[Any] | slice) -> "Detections":
        picked = np.arange(len(self))[rows]  # `take` copies rows several times as fast as a mask
        return Detections(self.xyxy.take(picked, axis=0), self.score[picked], self.class_id[picked])

    def shifted(self, x: float, y: float) -> "Detections":
        return replace(self, xyxy=self.xyxy + np.array([x, y, x, y], np.float32))

    def best_first(self) -> "Detections":
        return self[np.argsort(-self.score, kind="stable")]
