"""The starter model, through the public call."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from camera.simulation.line import SimulatedLine
from models import Detector, boxes
from models.errors import DetectionError
from models.inference.backend import read_cells, read_ranking
from models.training.datasets.splits import read_split
from models.training.evaluation import evaluate_frames
from tests.pictures import metal


def centres(found):
    return sorted(((found.xyxy[:, :2] + found.xyxy[:, 2:]) / 2).tolist())


@pytest.mark.parametrize(
    ("wh", "spots"),
    [
        ((2560, 1920), []),
        ((2560, 1920), [(30, 30), (560, 530), (640, 640), (2530, 1890)]),
        ((2560, 1920), [(608, 100), (672, 100)]),
        ((640, 640), [(320, 320)]),
        ((300, 200), [(100, 120)]),
        ((333, 3001), [(200, 2900)]),
    ],
)
def test_each_spot_is_found_once_in_frame_pixels(starter, wh, spots):
    found = starter.detect(metal(wh=wh, spots=spots))
    assert centres(found) == [pytest.approx(spot, abs=6) for spot in spots]
    assert {starter.names[class_id] for class_id in found.class_id} <= {"dirt_spot"}


@pytest.mark.parametrize("wh", [(1, 1), (5000, 1), (2, 700)])
def test_boxes_stay_inside_a_sliver_of_a_frame(starter, wh):
    found = starter.detect(metal(wh=wh), min_score=0.01)
    assert np.array_equal(found.xyxy, boxes.clip(found.xyxy, np.array([0, 0, *wh])))


def test_a_mono_frame_gives_what_its_three_channel_copy_gives(starter):
    mono = metal(spots=[(100, 120)])[..., 1]
    expected = starter.detect(np.dstack([mono] * 3))
    assert len(expected) == 1
    for image in (mono, mono[..., None]):
        assert np.array_equal(starter.detect(image).xyxy, expected.xyxy)


@pytest.mark.parametrize(
    "image", [None, np.zeros((9, 9), np.uint16), np.zeros((0, 9), "B"), np.zeros((9, 9, 2), "B")]
)
def test_what_is_not_a_frame_is_refused(starter, image):
    with pytest.raises(ValueError, match="a frame must be"):
        starter.detect(image)


def test_a_floor_adds_weak_detections_and_leaves_the_defects_alone(starter):
    image = SimulatedLine(5, (1280, 960), 1, 1.0).profile(2).frame(0)
    defects, everything = starter.detect(image), starter.detect(image, floor=0.02)
    assert 0 < len(defects) < len(everything)
    assert np.array_equal(everything.xyxy[: len(defects)], defects.xyxy)
    weak = everything[len(defects) :]
    assert (weak.score < starter.thresholds()[weak.class_id]).all()


@pytest.mark.parametrize(("read", "shape"), [(read_cells, (6, 9)), (read_ranking, (9, 6))])
def test_non_finite_output_is_an_error_even_where_nothing_scores(read, shape):
    output = np.zeros(shape, np.float32)
    output[0, 0] = np.nan
    with pytest.raises(DetectionError, match="not finite"):
        read(output, 0.25)


def test_a_class_under_its_threshold_does_not_hide_another_that_is_over_its_own(starter):
    class OneCell:
        def run(self, image, plan, floor):
            impact_and_scratch = np.array([[50, 50, 20, 20, 0.7, 0, 0, 0, 0, 0.75]], np.float32)
            return [read_cells(impact_and_scratch.T, floor)] * plan.view_count

    manifest = replace(starter.manifest, thresholds=[0.6] * 5 + [0.8])
    found = Detector(manifest, OneCell()).detect(np.zeros((640, 640), np.uint8))
    assert [starter.names[class_id] for class_id in found.class_id] == ["impact"]


def test_a_full_ranking_is_an_error_since_more_may_have_been_cut_off():
    with pytest.raises(DetectionError, match="cut off at 300"):
        read_ranking(np.full((300, 6), 0.5, np.float32), 0.25)


def test_the_cpu_path_is_int8_and_imports_neither_torch_nor_telemetry():
    program = """
import sys, numpy, models
detector = models.load_detector(device="cpu")
detector.detect(numpy.zeros((50, 50), "B"))
print(detector.device, [name for name in ("torch", "openvino_telemetry") if sys.modules.get(name)])
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.strip().endswith("INT8 []")


def test_the_starter_model_on_real_frames(starter, real_data):
    val = read_split(real_data / "profiles", "val")
    figures = evaluate_frames(starter, (example.load() for example in val.examples), val.names)
    assert figures["found_rate"] >= 0.5
    assert figures["false_marks_per_frame"] <= 2
    assert figures["detections_per_found"] < 2
    assert figures["defective_frames_passed"] <= 0.2 * figures["frames"]
