"""From what each view saw to the defects of a frame."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from models import boxes
from models.detections import Detections
from models.inference.manifest import Views
from models.inference.merge import NESTED, join, nested_groups, seam_groups
from models.inference.neighbours import Indices, near_pairs
from models.inference.suppression import suppress
from models.inference.tiling import TilePlan

_MOST_OF_LENGTH = 0.5


@dataclass(frozen=True)
class Sightings:
    """The boxes of each view, in frame pixels, before any are joined."""

    plan: TilePlan
    tiles: list[Detections]
    whole: Detections

    @staticmethod
    def from_cells(
        cells: list[Detections], plan: TilePlan, floor: float, weighted: bool = False
    ) -> "Sightings":
        scale = np.tile(np.divide(plan.frame_wh, plan.whole_wh), 2).astype(np.float32)
        in_frame = [
            *(seen.shifted(*tile[:2]) for seen, tile in zip(cells[:-1], plan.tiles, strict=True)),
            replace(cells[-1], xyxy=cells[-1].xyxy * scale),
        ]
        windows = np.vstack([plan.tiles, [0, 0, *plan.frame_wh]]).astype(np.float32)
        # One suppression serves all views, since each view's classes get numbers of their own.
        count = plan.view_count
        numbered = Detections.concatenate(
            Detections(boxes.clip(seen.xyxy, window), seen.score, seen.class_id * count + view)
            for view, (seen, window) in enumerate(zip(in_frame, windows, strict=True))
        )
        kept = suppress(numbered, floor, weighted)
        class_id, seen_in = np.divmod(kept.class_id, count)
        kept = replace(kept, class_id=class_id)
        *tiles, whole = (kept[seen_in == view] for view in range(count))
        return Sightings(plan, tiles, whole)

    def defects(self, views: Views, thresholds: NDArray[np.floating]) -> Detections:
        """The defects made of boxes that reach their class's threshold."""
        return self._fused(views, thresholds, np.full_like(thresholds, np.inf))

    def defects_and_traces(
        self, views: Views, thresholds: NDArray[np.floating], floor: float = 0
    ) -> Detections:
        """The defects, then the weaker detections down to `floor` that no defect explains.

        Weak boxes are joined only with each other, so a low floor never alters a defect.
        """
        defects = self.defects(views, thresholds)
        traces = self._fused(views, np.full_like(thresholds, floor), thresholds)
        return Detections.concatenate([defects, _without(traces, _same(traces, defects)[0])])

    def _fused(
        self, views: Views, low: NDArray[np.floating], high: NDArray[np.floating]
    ) -> Detections:
        def scoring(seen: Detections) -> NDArray[np.bool_]:
            return (seen.score >= low[seen.class_id]) & (seen.score < high[seen.class_id])

        def share(seen: Detections) -> NDArray[np.floating]:
            return boxes.long_side(seen.xyxy) / max(self.plan.frame_wh)

        pieces = Detections.concatenate(self.tiles)
        pieces = _discounted(pieces, share(pieces), views)
        seen_in = np.repeat(np.arange(len(self.tiles)), list(map(len, self.tiles)))
        pieces, seen_in = pieces[scoring(pieces)], seen_in[scoring(pieces)]
        tiled = join(pieces, seam_groups(pieces, seen_in, self.plan.tiles))
        whole = self.whole[scoring(self.whole) & (share(self.whole) >= views.whole_from)]
        # A glimpse of one end must not stand in for a long defect.
        piece, rival = _same(tiled, whole)
        as_long = share(whole)[rival] >= _MOST_OF_LENGTH * share(tiled)[piece]
        outranked = piece[as_long & (share(tiled)[piece] > views.tiles_to)]
        trusted = Detections.concatenate([_without(tiled, outranked), whole])
        return join(trusted, nested_groups(trusted)).best_first()


def _discounted(pieces: Detections, share: NDArray[np.floating], views: Views) -> Detections:
    """The discount for size sets in gradually, so that a pixel more or less changes little."""
    odds = np.full(len(pieces), views.tile_odds, float)
    if views.large_odds:
        large = np.interp(share, (views.whole_from, 2 * views.whole_from), (0, 1))
        odds *= np.array(views.large_odds)[pieces.class_id] ** large
    score = pieces.score * odds / (1 + pieces.score * (odds - 1))
    return replace(pieces, score=score.astype(np.float32))


def _same(a: Detections, b: Detections) -> tuple[Indices, Indices]:
    """The pairs that are of one class and lie mostly in one another."""
    if not len(a) or not len(b):
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    i, j = near_pairs(Detections.concatenate([a, b]))
    across = (i < len(a)) & (j >= len(a))
    i, j = i[across], j[across] - len(a)
    nested = boxes.Overlap(a.xyxy[i], b.xyxy[j]).nesting >= NESTED
    return i[nested], j[nested]


def _without(found: Detections, rows: Indices) -> Detections:
    return found[np.bincount(rows, minlength=len(found)) == 0]
