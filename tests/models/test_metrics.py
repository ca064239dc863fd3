import pytest

from models import Detections
from models.training.metrics import Tally, average_precision, tally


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
    assert average_precision([false_then_loose], [truth]) == {
        0: pytest.approx((0.5, 0.25)),
        2: (0, 0),
    }


def test_average_precision_without_detections_is_zero():
    assert average_precision([boxes()], [LABEL]) == {0: (0, 0)}
