"""From the many cells that answer for one defect to one box for it."""

import numpy as np

from models import boxes
from models.detections import Detections
from models.inference.neighbours import clusters

VOTING_SHARE = 0.7
"""A cell helps to place a box when it scores this share of the best cell's score."""
_SAME_BOX_IOU = 0.4
_SHOULDER_NESTING, _SHOULDER_IOU = 0.3, 0.05


def suppress(cells: Detections, floor: float, weighted: bool = False) -> Detections:
    """Non-maximum suppression within each class, with no cap on time or count; best first.

    Each box is the score-weighted mean of its voters, which is steadier than the best cell alone.
    With `weighted` so is its score, which makes this MCH-YOLOv12's Weighted-NMS (Eq. 8 and 9).
    Clusters of cells cannot affect each other, so each round takes the best cell of all at once.
    """
    rest = cells[boxes.area(cells.xyxy) > 0]
    cluster = clusters(rest)
    # Scores are positive, so their bits sort as they do.
    order = np.argsort((cluster << 32) - rest.score.view(np.int32), kind="stable")
    rest, cluster = rest[order], cluster[order]
    rounds = []
    while len(rest):
        opens = np.diff(cluster, prepend=-1) > 0
        best, own = rest[np.flatnonzero(opens)], np.cumsum(opens) - 1
        iou = boxes.Overlap(best.xyxy.take(own, axis=0), rest.xyxy).iou
        iou[opens] = 1
        votes = (iou >= _SAME_BOX_IOU) & (rest.score >= VOTING_SHARE * best.score[own])
        voters, voted_in = rest[votes], own[votes]
        *xyxy, score = (
            np.bincount(voted_in, voters.score * column) / np.bincount(voted_in, voters.score)
            for column in (*voters.xyxy.T.astype(np.float64), voters.score.astype(np.float64))
        )
        found = Detections.of(
            np.column_stack(xyxy), score if weighted else best.score, best.class_id
        )
        rounds.append(found[found.score >= floor])
        # Cells on a defect's shoulder give boxes that are shifted, but of much the same size.
        nested = boxes.Overlap(found.xyxy.take(own, axis=0), rest.xyxy).nesting >= _SHOULDER_NESTING
        left = (iou < _SAME_BOX_IOU) & ~(nested & (iou >= _SHOULDER_IOU))
        left &= (np.bincount(own, left & (rest.score >= floor)) > 0)[own]
        rest, cluster = rest[left], cluster[left]
    return Detections.concatenate(rounds).best_first()
