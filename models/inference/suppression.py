"""From the many cells that answer for one defect to one box for it."""

import numpy as np

from models import boxes
from models.detections import Detections

VOTING_SHARE = 0.7
"""A cell helps to place a box when it scores this share of the best cell's score."""
_SAME_BOX_IOU = 0.4
_SHOULDER_NESTING, _SHOULDER_IOU = 0.3, 0.05


def suppress(cells: Detections, floor: float, weighted: bool = False) -> Detections:
    """Non-maximum suppression within each class, with no cap on time or count.

    Each box is the score-weighted mean of its voters, which is steadier than the best cell alone.
    With `weighted` so is its score, which makes this MCH-YOLOv12's Weighted-NMS (Eq. 8 and 9).
    """
    rest = cells[boxes.area(cells.xyxy) > 0].best_first()
    xyxy, score, class_id = [], [], []
    while len(rest) and rest.score[0] >= floor:
        iou = boxes.iou(rest.xyxy[:1], rest.xyxy)[0] * (rest.class_id == rest.class_id[0])
        iou[0] = 1
        voters = rest[(iou >= _SAME_BOX_IOU) & (rest.score >= VOTING_SHARE * rest.score[0])]
        box = np.average(voters.xyxy, axis=0, weights=voters.score.astype(float))
        # Cells on a defect's shoulder give boxes that are shifted, but of much the same size.
        nested = boxes.nesting(box[None], rest.xyxy)[0] >= _SHOULDER_NESTING
        same = (iou >= _SAME_BOX_IOU) | (nested & (iou >= _SHOULDER_IOU))
        xyxy.append(box)
        score.append(np.average(voters.score, weights=voters.score) if weighted else rest.score[0])
        class_id.append(rest.class_id[0])
        rest = rest[~same]
    found = Detections.of(xyxy, score, class_id)
    return found[found.score >= floor]
