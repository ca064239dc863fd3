import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.inspection.assembly import Findings, Stretch, assemble
from app.inspection.grading import Defect, Verdict, grade
from app.inspection.screening import screen
from camera.defects import KINDS
from camera.frame import Frame
from camera.simulation.profile import SimulatedProfile
from models import Detections, boxes
from tests.pictures import metal


def stretch(index, last, offset_px, defects=None):
    frame = Frame("part", index, last, metal(), offset_px)
    return Stretch.of(frame, Findings(defects or Detections.of()))


@settings(max_examples=30)
@given(st.integers(0, 2**32))
def test_ideal_detections_give_each_known_defect_once_at_its_true_place(seed):
    simulated = SimulatedProfile((seed,), (640, 480), 4, 8)
    xyxy = [defect.xyxy for defect in simulated.defects]
    truth = Detections.of(
        xyxy, [0.9] * len(xyxy), [KINDS.index(d.mark.kind) for d in simulated.defects]
    )
    stretches = []
    for index, offset in enumerate(simulated.offsets_px):
        part = boxes.clip(truth.shifted(-offset, 0).xyxy, np.array([0, 0, 640, 480]))
        seen = Detections(part, truth.score, truth.class_id)[boxes.area(part) > 0]
        stretches.append(stretch(index, index == 3, offset, seen))
    profile = assemble(stretches, KINDS)
    assert sorted(defect.xyxy for defect in profile.defects) == sorted(xyxy)
    assert (profile.faults, profile.extent_wh) == ([], (simulated.offsets_px[-1] + 640, 480))


def test_each_defect_keeps_its_own_crop():
    spots = [(100, 100), (400, 300)]
    found = Detections.of([[390, 290, 410, 310], [50, 80, 150, 120]], [0.5, 0.9], [0, 0])
    frame = Frame("part", 0, True, metal(spots=spots))
    defects = assemble([Stretch.of(frame, Findings(found))], ["spot"]).defects
    crops = [cv2.imdecode(np.frombuffer(d.crop_jpeg, "B"), cv2.IMREAD_GRAYSCALE) for d in defects]
    assert [crop.shape for crop in crops] == [(168, 214), (148, 148)]
    assert max(crops[0][84, 100], crops[1][74, 74]) < 90


@pytest.mark.parametrize(
    ("frames", "fault"),
    [
        ([], "stopped before the end"),
        ([(0, False, 0)], "stopped before the end"),
        ([(1, True, 500)], "a frame was lost"),
        ([(0, False, 0), (2, True, 600)], "a frame was lost"),
        ([(0, False, 0), (1, True, 641)], "a gap"),
    ],
)
def test_incomplete_coverage_is_a_fault(frames, fault):
    [found] = assemble([stretch(*frame) for frame in frames], []).faults
    assert fault in found


def test_only_a_profile_without_defects_or_faults_passes():
    defect = Defect("impact", 0.8, (0, 0, 30, 10))
    assert grade([], []).verdict is Verdict.PASS
    assert grade([], ["dark"]).verdict is Verdict.UNINSPECTED
    earned = grade([defect], ["dark"])
    assert (earned.verdict, earned.reason) == (
        "reject",
        "impact, score 0.80, 30 × 10 px; also dark",
    )


def test_screening_passes_an_ordinary_frame_and_one_that_differs_by_a_pixel():
    image, previous = metal(), metal()
    assert "identical" in screen(image, previous)
    previous[1, 1, 0] += 1
    assert screen(image, previous) is None
    assert "dark" in screen(image // 10)
    assert "blown out" in screen(np.full_like(image, 255))
