"""From what each view saw to the defects of a frame."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from models import boxes
from models.detections import Detections
from models.inference.manifest import Views
from models.inference.merge import NESTED, join, nested_groups, seam_groups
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
        def placed(seen: Detections, window: NDArray[np.integer]) -> Detections:
            return suppress(replace(seen, xyxy=boxes.clip(seen.xyxy, window)), floor, weighted)

        tiles = [
            placed(seen.shifted(*tile[:2]), tile)
            for seen, tile in zip(cells[:-1], plan.tiles, strict=True)
        ]
        scale = np.tile(np.divide(plan.frame_wh, plan.whole_wh), 2).astype(np.float32)
        whole = replace(cells[-1], xyxy=cells[-1].xyxy * scale)
        return Sightings(plan, tiles, placed(whole, np.array([0, 0, *plan.frame_wh])))

    def defects(self, views: Views, thresholds: NDArray[np.floating]) -> Detections:
        """The defects made of boxes that reach their class's threshold."""
        return self._fused(views, thresholds, np.full_like(thresholds, np.inf))

    def defects_and_traces(self, views: Views, thresholds: NDArray[np.floating]) -> Detections:
        """The defects, then the weaker detections that no defect explains.

        Weak boxes are joined only with each other, so a low floor never alters a defect.
        """
        defects = self.defects(views, thresholds)
        traces = self._fused(views, np.zeros_like(thresholds), thresholds)
        return Detections.concatenate([defects, traces[_same(traces, defects).sum(axis=1) == 0]])

    def _fused(
        self, views: Views, low: NDArray[np.floating], high: NDArray[np.floating]
    ) -> Detections:
        def scoring(seen: Detections) -> Detections:
            return seen[(seen.score >= low[seen.class_id]) & (seen.score < high[seen.class_id])]

        def share(seen: Detections) -> NDArray[np.floating]:
            return boxes.long_side(seen.xyxy) / max(self.plan.frame_wh)

        pieces, whole = [scoring(seen) for seen in self.tiles], scoring(self.whole)
        tiled = join(Detections.concatenate(pieces), seam_groups(pieces, self.plan.tiles))
        whole = whole[share(whole) >= views.whole_from]
        # A glimpse of one end must not stand in for a long defect.
        as_long = share(whole) >= _MOST_OF_LENGTH * share(tiled)[:, None]
        outranked = (share(tiled) > views.tiles_to) & (_same(tiled, whole) & as_long).any(axis=1)
        trusted = Detections.concatenate([tiled[~outranked], whole])
        return join(trusted, nested_groups(trusted)).best_first()


def _same(a: Detections, b: Detections) -> NDArray[np.bool_]:
    """Which pairs are of one class and lie mostly in one another."""
    nested = boxes.nesting(a.xyxy, b.xyxy) >= NESTED
    return np.asarray(nested & (a.class_id[:, None] == b.class_id))
