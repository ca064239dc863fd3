import tracemalloc

import cv2
import numpy as np
import pytest

from app.inspection import assembly as assembly_module
from app.inspection.album import Album
from app.inspection.assembly import Assembly, Findings
from app.inspection.screening import screen
from camera.faults import Reason
from camera.frame import End, Frame, Layout
from models import Detections
from tests.pictures import metal

LAYOUT = Layout("camera", {"top": 0.1}, jitter_mm=3)
IMAGE = metal()


def assembled(frames, length_mm, margin_mm=0):
    """Each frame is its offset and its boxes."""
    assembly = Assembly(LAYOUT, ["spot"])
    for offset_px, *xyxy in frames:
        found = Detections.of(xyxy, [0.9] * len(xyxy), [0] * len(xyxy))
        assembly.add(Frame(1, "top", IMAGE, offset_px), Findings(found))
    return assembly.profile(End(1, length_mm, margin_mm))


@pytest.mark.parametrize(
    ("frames", "along_mm"),
    [
        ([(0,), (500,)], []),
        ([(0, (550, 9, 556, 15)), (520, (50, 9, 56, 15))], [(55, 55.6)]),
        ([(0, (550, 9, 556, 15)), (540, (50, 9, 56, 15))], [(55, 55.6), (59, 59.6)]),
        ([(0, (550, 9, 556, 15)), (500, (50, 90, 56, 96))], [(55, 55.6), (55, 55.6)]),
        (
            [(0, (550, 9, 556, 15), (565, 9, 571, 15)), (500, (50, 9, 56, 15), (65, 9, 71, 15))],
            [(55, 55.6), (56.5, 57.1)],
        ),
        ([(0, (9, 9, 640, 15)), (500, (0, 9, 640, 15)), (1000, (0, 9, 200, 15))], [(0.9, 120)]),
        ([(0, (9, 9, 640, 15)), (500, (0, 9, 160, 15))], [(0.9, 66)]),
        ([(-300, (9, 9, 99, 15), (280, 9, 310, 15))], [(-2, 1)]),
    ],
    ids=["none", "jitter", "beyond jitter", "side by side", "two", "long", "just over", "belt"],
)
def test_one_defect_is_one_record_with_its_true_length(frames, along_mm):
    found = sorted(defect.along_mm for defect in assembled(frames, 130).defects)
    assert np.ravel(found) == pytest.approx(
        np.ravel(along_mm), abs=2.01 if len(found) == 1 else 0.01
    )
    assert np.diff(np.reshape(found, (-1, 2))) == pytest.approx(
        np.diff(np.reshape(along_mm, (-1, 2)))
    )


@pytest.mark.parametrize(
    ("offsets_px", "fault"),
    [
        ([-100, 500], None),
        ([], "no frame"),
        ([-90, 500], "leading end"),
        ([-100, 450], "trailing end"),
        ([-100, 520], "too little overlap"),
        ([-100, 600], "a gap of 6 mm at 54 mm"),
    ],
)
def test_coverage_reaches_a_margin_beyond_both_ends(offsets_px, fault):
    faults = assembled([(offset,) for offset in offsets_px], 100, 10).faults
    assert [fault in found.text for found in faults] == [True] * bool(fault)


def test_every_face_must_be_covered():
    assembly = Assembly(Layout("camera", {"top": 0.1, "side": 0.1}), [])
    assembly.add(Frame(1, "top", IMAGE), Findings())
    assert assembly.profile(End(1, 64)).faults[0].text.startswith("side: no frame")


def test_detections_beyond_the_limit_are_a_fault(monkeypatch):
    monkeypatch.setattr(assembly_module, "MAX_PIECES", 3)
    profile = assembled([(n * 600, (99, 9, 109, 19)) for n in range(5)], 300)
    assert (len(profile.defects), profile.faults[0].reason) == (3, Reason.DETECTOR)


def test_each_defect_keeps_its_own_crop_and_its_place_in_the_overview():
    layout = Layout("camera", {"top": 0.1, "side": 0.2})
    assembly, album = Assembly(layout, ["spot"]), Album(layout)
    for n in range(30):
        for face in ("top", "side")[: 2 - n % 2]:
            spots = [(400, 300)] * (n in (4, 28))
            found = Detections.of(
                [[385, 285, 415, 315]] * len(spots), [0.9] * len(spots), [0] * len(spots)
            )
            frame = Frame(
                1, face, metal(spots=spots) if spots else IMAGE, n * 60 / layout.mm_per_px[face]
            )
            assembly.add(frame, Findings(found))
            album.add(frame, found)
    defects = assembly.profile(End(1, 1800)).defects
    overview = album.overview()
    assert len(defects) == 4
    assert 4000 < overview.shape[1] <= 8000
    px_per_mm = overview.shape[1] / (29 * 60 + 68)
    for defect in defects:
        crop = cv2.imdecode(np.frombuffer(album.crop(defect), "B"), cv2.IMREAD_GRAYSCALE)
        x, y = (int(px_per_mm * np.mean(mm)) for mm in (defect.along_mm, defect.across_mm))
        y += (defect.face == "side") * int(48 * px_per_mm + 4)
        assert max(crop[79, 79], overview[y, x, 0]) < 90


def test_memory_stays_flat_however_long_the_profile():
    assembly, album = Assembly(LAYOUT, ["spot"]), Album(LAYOUT)
    used = []
    tracemalloc.start()
    for n in range(2000):  # 120 m
        frame = Frame(1, "top", IMAGE.copy(), n * 600)
        assembly.add(frame, Findings())
        album.add(frame, Detections.of())
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert max(used[100:]) <= used[100] + 200_000


def test_screening():
    assert screen(IMAGE) is None
    assert screen(IMAGE // 10).reason is Reason.DARK
    assert screen(np.full_like(IMAGE, 255)).reason is Reason.BLOWN_OUT


def test_a_defect_is_never_shorter_than_one_frame_saw_it():
    [defect] = assembled([(0, (550, 9, 585, 40)), (500, (50, 15, 110, 30))], 130).defects
    assert defect.along_mm == (55, 61)
