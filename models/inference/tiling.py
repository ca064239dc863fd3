"""How a frame is covered: overlapping tiles at native resolution, and one view of the whole."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

PAD_GREY = 114
_MIN_OVERLAP = 0.1


@dataclass(frozen=True)
class TilePlan:
    frame_wh: tuple[int, int]
    tile_px: int
    tiles: NDArray[np.int64]
    """(n, 4) as xyxy. A tile is smaller than `tile_px` only where the frame is."""

    @property
    def whole_scale(self) -> float:
        return self.tile_px / max(self.frame_wh)

    @property
    def whole_wh(self) -> tuple[int, int]:
        width, height = (max(round(side * self.whole_scale), 1) for side in self.frame_wh)
        return width, height

    @property
    def view_count(self) -> int:
        """The tiles, then the whole frame."""
        return len(self.tiles) + 1


@lru_cache(maxsize=16)
def plan_tiles(frame_wh: tuple[int, int], tile_px: int) -> TilePlan:
    """The fewest tiles that overlap by a tenth or more, evenly spread, row by row."""
    width, height = frame_wh
    tiles = [
        (x, y, min(x + tile_px, width), min(y + tile_px, height))
        for y in _starts(height, tile_px)
        for x in _starts(width, tile_px)
    ]
    return TilePlan(frame_wh, tile_px, np.array(tiles))


def _starts(length: int, tile_px: int) -> list[int]:
    slack = max(length - tile_px, 0)
    steps = -(-slack // int(tile_px * (1 - _MIN_OVERLAP)))
    return [slack * step // max(steps, 1) for step in range(steps + 1)]
