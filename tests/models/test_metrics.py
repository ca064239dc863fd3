import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from models import Detections
from models.training.metrics import SIZES, Ranking, Tally, confusion, pairs, tally


def boxes(*xyxy, class_id=0):
    scores = [0.9 - 0.1 * rank for rank in range(len(xyxy))]
    return Detections.of(xyxy, scores, [class_id] * len(xyxy))


LABEL = boxes([0, 0, 100, 100])


@pytest.mark.parametrize(
    ("marks", "found", "false_marks"),
    [
        pytest.param(boxes(), 0, 0, id="nothing"),
        pytest.param(boxes([0, 0, 100, 330]), 1, 0, id="IoU just above 0.3"),
        pytest.param(boxes([0, 0, 100, 340]), 0, 1, id="IoU just below 0.3"),
        pytest.param(boxes([94, 0, 104, 10]), 1, 0, id="mostly inside"),
        pytest.param(boxes([96, 0, 106, 10]), 0, 1, id="mostly outside"),
        pytest.param(boxes([0, 0, 100, 100], class_id=3), 1, 0, id="another class"),
    ],
)
def test_what_finds_a_defect(marks, found, false_marks):
    assert tally([marks], [LABEL]) == Tally(1, 1, found, len(marks), false_marks)


def test_scattered_boxes_show_as_detections_per_found():
    marks = boxes([0, 0, 9, 9], [20, 0, 29, 9], [40, 0, 49, 9], [500, 0, 509, 9])
    counted = tally([marks, boxes()], [LABEL, LABEL])
    assert (counted.found_rate, counted.false_marks_per_frame) == (0.5, 0.5)
    assert counted.detections_per_found == 3


def test_average_precision_matches_values_worked_by_hand():
    truth = Detections.concatenate([LABEL, boxes([300, 0, 400, 100], class_id=2)])
    false_then_loose = boxes([500, 500, 600, 600], [0, 0, 100, 72])  # IoU 0.72: 5 of 10 levels
    ranking = Ranking([false_then_loose], [truth])
    assert [ranking.ap(n) for n in range(3)] == [pytest.approx((0.5, 0.25)), (None, None), (0, 0)]
    assert ranking.ap() == pytest.approx((0.25, 0.125))


def test_average_precision_without_detections_is_zero_and_without_labels_is_unknown():
    assert Ranking([boxes()], [LABEL]).ap() == (0, 0)
    assert Ranking([LABEL], [boxes()]).ap() == (None, None)


def test_average_precision_agrees_with_pycocotools():
    rng, truth, found = np.random.default_rng(0), [], []
    for count in rng.integers(0, 6, 40):
        corner, size = rng.uniform(0, 400, (count, 2)), np.exp(rng.uniform(2, 5.5, (count, 2)))
        truth.append(
            Detections.of(np.c_[corner, corner + size], [1] * count, rng.integers(3, size=count))
        )
        near = np.tile(truth[-1].xyxy, (2, 1)) + rng.normal(0, 0.1, (2 * count, 4)) * np.tile(
            size, (2, 2)
        )
        class_id = np.r_[truth[-1].class_id, rng.integers(3, size=count)]
        found.append(Detections.of(near, rng.random(2 * count), class_id))

    def rows(frames):
        return [
            {"image_id": n, "category_id": int(c), "bbox": [x, y, r - x, b - y], "score": float(s)}
            for n, frame in enumerate(frames)
            for (x, y, r, b), s, c in zip(
                frame.xyxy.tolist(), frame.score, frame.class_id, strict=True
            )
        ]

    labels = COCO()
    labels.dataset = {
        "images": [{"id": n} for n in range(40)],
        "categories": [{"id": n} for n in range(3)],
        "annotations": [
            row | {"id": n, "iscrowd": 0, "area": row["bbox"][2] * row["bbox"][3]}
            for n, row in enumerate(rows(truth), 1)
        ],
    }
    labels.createIndex()
    reference = COCOeval(labels, labels.loadRes(rows(found)), "bbox")
    for step in (reference.evaluate, reference.accumulate, reference.summarize):
        step()
    ranking = Ranking(found, truth)
    ours = [*ranking.ap()[::-1], *(ranking.ap(size=size)[1] for size in SIZES)]
    assert ours == pytest.approx(reference.stats[[0, 1, 3, 4, 5]])
    assert 0.1 < ours[0] < ours[1] < 0.9


def test_a_label_pairs_with_one_detection_and_the_rest_are_confusions():
    truth = Detections.concatenate(
        [LABEL, boxes([200, 0, 300, 100], [400, 0, 500, 100], class_id=1)]
    )
    marks = boxes([0, 0, 100, 80], [0, 0, 100, 100], [200, 0, 300, 100])
    assert pairs(marks, truth, same_class=True) == [(0, 0)]
    assert confusion([marks], [truth], 2).tolist() == [[1, 0, 0], [1, 0, 1], [1, 0, 0]]
