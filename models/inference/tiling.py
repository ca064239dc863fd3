"""How a frame is covered: overlapping tiles at native resolution, and one view of the whole."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from models.inference.peaks import keep_faint_peaks

PAD_GREY = 114
CELL_PX = 8
"""The pitch of a dense network's cells."""
_MIN_OVERLAP = 0.1
_INPUT_STEP_PX = 32
_BLOCK_PX = 3200

_Output = TypeVar("_Output", bound=Any)


class Share(NamedTuple):
    """A view's cells among those of its pass."""

    view: int
    rows: slice = slice(None)
    columns: slice = slice(None)
    shift_xy: tuple[int, int] = (0, 0)
    """From the pass's pixels to the view's."""


@dataclass(frozen=True)
class Pass:
    """One run of the network, on pixels that lie in the top left of its input."""

    xyxy: tuple[int, int, int, int] | None
    """None for the shrunk whole frame."""
    input_wh: tuple[int, int]
    shares: tuple[Share, ...]
    cell_rows: int = 1
    """More than one where its cells form a grid, in which the faint ones are thinned out."""

    def split(self, output: _Output) -> Iterator[tuple[Share, _Output]]:
        """From (channels, cells), in NumPy or PyTorch, to the same for each of its views."""
        grid = output.reshape(len(output), self.cell_rows, -1)
        if self.cell_rows > 1:
            keep_faint_peaks(grid[4:])
        for share in self.shares:
            yield share, grid[:, share.rows, share.columns].reshape(len(output), -1)


@dataclass(frozen=True)
class TilePlan:
    frame_wh: tuple[int, int]
    tile_px: int
    tiles: NDArray[np.int64]
    """(n, 4) as xyxy. A tile is smaller than `tile_px` only where the frame is."""
    passes: tuple[Pass, ...]
    """The whole view's comes last."""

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
def plan_tiles(
    frame_wh: tuple[int, int], tile_px: int, shared: bool = False, dense: bool = False
) -> TilePlan:
    """The fewest tiles that overlap by a tenth or more, evenly spread, row by row.

    A `dense` network answers with one grid of cells. With `shared`, it is dense too, and a
    block of neighbours is one pass, so their overlaps are computed only once.
    """
    width, height = frame_wh
    across, down = _starts(width, tile_px), _starts(height, tile_px)
    boxes = [
        (x, y, min(x + tile_px, width), min(y + tile_px, height)) for y in down for x in across
    ]
    tiles, square = np.array(boxes), (tile_px, tile_px)
    cell_rows = tile_px // CELL_PX if dense or shared else 1
    if shared:
        views = np.arange(len(tiles)).reshape(len(down), len(across))
        blocks = itertools.product(_runs(len(down), tile_px), _runs(len(across), tile_px))
        passes = [_shared_pass(tiles, views[np.ix_(*block)].ravel().tolist()) for block in blocks]
    else:
        passes = [Pass(box, square, (Share(view),), cell_rows) for view, box in enumerate(boxes)]
    whole = Pass(None, square, (Share(len(tiles)),), cell_rows)
    return TilePlan(frame_wh, tile_px, tiles, (*passes, whole))


def _runs(count: int, tile_px: int) -> list[NDArray[np.int64]]:
    """Blocks are bounded, since the network's memory grows with its input."""
    return np.array_split(np.arange(count), math.ceil(count / (_BLOCK_PX // tile_px)))


def _shared_pass(tiles: NDArray[np.int64], views: list[int]) -> Pass:
    (left, top), (right, bottom) = tiles[views[0], :2].tolist(), tiles[views[-1], 2:].tolist()
    width, height = (
        math.ceil(side / _INPUT_STEP_PX) * _INPUT_STEP_PX for side in (right - left, bottom - top)
    )
    inside = (tiles[views] - (left, top, left, top)).tolist()
    shares = (
        Share(view, _cells(y0, y1), _cells(x0, x1), (-x0, -y0))
        for view, (x0, y0, x1, y1) in zip(views, inside, strict=True)
    )
    return Pass((left, top, right, bottom), (width, height), tuple(shares), height // CELL_PX)


def _cells(from_px: int, to_px: int) -> slice:
    return slice(from_px // CELL_PX, math.ceil(to_px / CELL_PX))


def _starts(length: int, tile_px: int) -> list[int]:
    slack = max(length - tile_px, 0)
    steps = -(-slack // int(tile_px * (1 - _MIN_OVERLAP)))
    return [slack * step // max(steps, 1) for step in range(steps + 1)]
