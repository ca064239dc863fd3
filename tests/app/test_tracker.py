"""Which frames make which profile, and where its defects lie."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.inspection.line.feed import Failed, Opened
from app.plc.inputs import PlcSilence, PlcWrite
from camera.exposure import Exposure
from camera.faults import Fault, Reason
from camera.simulation.belt import Bar
from tests.app.conveyor import ADVANCE_MM, VIEW_MM, Conveyor, bars

TWO = {"top": 0, "side": 900}


def assert_true_to_life(conveyor, ended, within_mm=1):
    assert [list(profile.faults) for _, profile in ended] == [[]] * len(conveyor.bars)
    for bar, (_, profile) in zip(conveyor.bars, ended, strict=True):
        assert profile.length_mm == pytest.approx(bar.end_mm - bar.start_mm, abs=within_mm)
        truth = [(face, *known) for face in conveyor.views for known in conveyor.truth(face, bar)]
        assert len(profile.defects) == len(truth)
        for face, kind, (x0, y0, x1, y1) in truth:
            errors_mm = (
                np.abs(np.subtract((*found.along_mm, *found.across_mm), (x0, x1, y0, y1))).max()
                for found in profile.defects
                if (found.face, found.class_name) == (face, kind)
            )
            assert min(errors_mm) <= within_mm


def reasons(ended):
    return [[fault.reason for fault in profile.faults][:1] for _, profile in ended]


def exposures(inputs, face="top"):
    return [
        index
        for index, (_, item) in enumerate(inputs)
        if isinstance(item, tuple) and item[0] == face and isinstance(item[1], Exposure)
    ]


def changing_writes(inputs, since_s, until_s, change):
    return [
        (at, change(item) if isinstance(item, PlcWrite) and since_s <= at < until_s else item)
        for at, item in inputs
    ]


@pytest.mark.parametrize("position", ["plc", "speed", "advance"])
@pytest.mark.parametrize("ends", ["plc", "metal"])
@settings(max_examples=8)
@given(
    seed=st.integers(0, 2**31),
    gap_mm=st.integers(40, 300),
    offsets_mm=st.tuples(st.integers(0, 200), st.integers(0, 700)),
    travel=st.sampled_from(["left", "right", "up", "down"]),
)
def test_ideal_detections_give_exact_counts_and_positions_within_1_mm(
    ends, position, seed, gap_mm, offsets_mm, travel
):
    faces = dict(zip(("top", "side"), offsets_mm, strict=True))
    conveyor = Conveyor(ends, position, bars(gap_mm=gap_mm), faces, travel=travel, seed=seed)
    assert_true_to_life(conveyor, conveyor.run())


def test_a_late_cameras_defects_land_on_the_right_bar():
    """It stands more than a bar downstream, and its frames arrive after the next bar's."""
    conveyor = Conveyor(offsets_mm=TWO, late_s={"side": 1.5}, path=((0, 0), (10, 5000)))
    ended = conveyor.run()
    assert [part_id for part_id, _ in ended] == ["1", "2", "3"]
    assert all(conveyor.truth("side", bar) for bar in conveyor.bars)
    assert_true_to_life(conveyor, ended)


@pytest.mark.parametrize("ends", ["plc", "metal"])
def test_stops_and_reversals_add_neither_coverage_nor_defects(ends):
    path = ((0, 0), (1.4, 700), (4, 700), (4.5, 950), (5.5, 450), (6, 450), (13, 3950))
    conveyor = Conveyor(ends, offsets_mm={"top": 0, "side": 200}, path=path, period_s=0.05)
    ended = conveyor.run()
    assert_true_to_life(conveyor, ended, within_mm=5)  # the PLC sees an end one scan late
    assert ended[0][1].frames <= ended[1][1].frames + 2
    assert conveyor.most_held <= 4


def test_a_bar_that_is_backed_out_does_not_pass_and_the_next_does():
    path = ((0, 0), (1.6, 800), (3, 100), (3.1, 100), (11, 4050))
    ended = Conveyor(path=path, period_s=0.05).run()
    assert reasons(ended) == [[Reason.POSITION], [], [], []]


@pytest.mark.parametrize("position", ["plc", "speed"])
def test_a_line_that_is_too_fast_leaves_a_gap(position):
    ended = Conveyor(position=position, period_s=(VIEW_MM - 2) / 500).run()
    assert reasons(ended) == [[Reason.GAP]] * 3
    assert "too fast" in ended[0][1].faults[0].text


@pytest.mark.parametrize("position", ["plc", "speed", "advance"])
@pytest.mark.parametrize("ends", ["plc", "metal"])
def test_whichever_frame_is_lost_the_bars_that_it_showed_do_not_pass(ends, position):
    conveyor = Conveyor(ends, position, bars(2, 300, 300), {"top": 100}, ((0, 0), (4, 2000)))
    inputs = conveyor.inputs()
    places = exposures(inputs)
    for lost, following in itertools.pairwise(places[1:]):
        at, (face, exposure) = inputs[following]
        changed = inputs.copy()
        changed[following] = at, (face, replace(exposure, lost=1))
        centre_mm = conveyor.mm(changed.pop(lost)[1][1].at) - 100
        passed = {part_id for part_id, profile in conveyor.run(changed) if not profile.faults}
        for bar in conveyor.bars:
            distance_mm = max(bar.start_mm - centre_mm, centre_mm - bar.end_mm) - VIEW_MM / 2
            if distance_mm < 0:
                assert str(bar.part_id) not in passed
            elif distance_mm > ADVANCE_MM:
                assert str(bar.part_id) in passed


@pytest.mark.parametrize("position", ["plc", "speed", "advance"])
def test_a_camera_whose_trigger_falls_silent_holds_up_no_result(position):
    conveyor = Conveyor(position=position, offsets_mm=TWO, keys={"timeout_s": 1})
    inputs = conveyor.inputs()
    gone = {index for index in exposures(inputs, "side") if inputs[index][0] > 4.5}
    ended = conveyor.run([item for index, item in enumerate(inputs) if index not in gone])
    assert reasons(ended) == [[], [Reason.GAP], [Reason.GAP]]


def test_a_camera_that_misses_triggers_is_given_away_by_the_other():
    conveyor = Conveyor(position="advance", offsets_mm={"top": 0, "side": 0})
    inputs = conveyor.inputs()
    del inputs[exposures(inputs, "side")[5]]
    assert reasons(conveyor.run(inputs)) == [[Reason.POSITION], [], []]


@pytest.mark.parametrize(("ends", "expected"), [("plc", 1), ("metal", 2)])
def test_a_camera_that_fails_in_mid_bar_costs_that_bar_only(ends, expected):
    conveyor = Conveyor(ends)
    trouble = [
        (2.5, ("top", Failed(Fault(Reason.CAMERA, "gone")))),
        (2.8, ("top", Opened(conveyor.cameras["top"], {}))),
    ]
    found = reasons(conveyor.run(sorted(conveyor.inputs() + trouble, key=lambda item: item[0])))
    assert found == [[], *[[Reason.CAMERA], [Reason.CUT_SHORT]][:expected], []]


@pytest.mark.parametrize("ends", ["plc", "metal"])
def test_a_bar_that_is_already_passing_at_the_start_does_not_pass(ends):
    conveyor = Conveyor(ends, path=((0, 700), (7, 4200)))
    assert reasons(conveyor.run()) == [[Reason.CUT_SHORT], [], []]


@pytest.mark.parametrize(
    ("change", "until_s", "reason"),
    [
        (lambda write: replace(write, position_mm=write.position_mm - 400), 99, Reason.POSITION),
        (lambda write: replace(write, position_mm=write.position_mm + 400), 99, Reason.POSITION),
        (lambda write: replace(write, part_id=77), 2.6, Reason.PART_ID),
        (lambda write: PlcSilence(write.at), 2.6, Reason.PLC_SILENT),
    ],
    ids=["reset", "leap", "id", "silence"],
)
def test_trouble_with_the_plc_in_mid_bar_costs_that_bar_only(change, until_s, reason):
    conveyor = Conveyor()
    ended = conveyor.run(changing_writes(conveyor.inputs(), 2.5, until_s, change))
    assert ([part_id for part_id, _ in ended], reasons(ended)) == (
        ["1", "2", "3"],
        [[], [reason], []],
    )


def test_a_position_that_never_changes_passes_nothing():
    conveyor = Conveyor()
    inputs = changing_writes(conveyor.inputs(), 0, 99, lambda write: replace(write, position_mm=0))
    assert reasons(conveyor.run(inputs)) == [[Reason.POSITION]] * 3


@pytest.mark.parametrize("ends", ["plc", "metal"])
def test_a_profile_that_never_ends_is_closed_and_its_frames_are_let_go(ends):
    conveyor = Conveyor(ends, bars=[Bar(1, 400, 1e6)], keys={"max_length_mm": 2000})
    assert reasons(conveyor.run()) == [[Reason.LENGTH]]
    assert conveyor.most_held <= 3


def bursts(*counts, skew_s=0.0):
    """Each burst starts as the bar's leading end is 5 mm inside the view."""
    placed = bars(len(counts), 500, 900)
    firsts = [(bar.start_mm - 5 + VIEW_MM / 2) / 500 for bar in placed]
    top = [
        at + n * ADVANCE_MM / 500 for at, k in zip(firsts, counts, strict=True) for n in range(k)
    ]
    return placed, {"top": top, "side": [at + skew_s for at in top]}


def counting(position, placed):
    faces, path = {"top": 0, "side": 0}, ((0, 0), (12, 6000))
    return Conveyor("count", position, placed, faces, path, trigger="line", keys={"pause_s": 0.5})


@pytest.mark.parametrize("skew_s", [-0.001, 0, 0.001])
@pytest.mark.parametrize("position", ["plc", "speed", "advance"])
def test_counted_bursts_are_measured_from_their_first_frame(position, skew_s):
    placed, times = bursts(4, 4, 4, skew_s=skew_s)
    conveyor = counting(position, placed)
    ended = conveyor.run(conveyor.inputs(times))
    assert [(profile.frames, list(profile.faults)) for _, profile in ended] == [(8, [])] * 3
    for bar, (_, profile) in zip(placed, ended, strict=True):
        for face in conveyor.views:
            found = sorted(d.along_mm[0] - 5 for d in profile.defects if d.face == face)
            known = sorted(box[0] for _, box in conveyor.truth(face, bar))
            assert found == pytest.approx(known, abs=1)


def test_a_short_burst_does_not_pass_and_does_not_shift_the_count():
    placed, times = bursts(4, 3, 4)
    conveyor = counting("advance", placed)
    assert reasons(conveyor.run(conveyor.inputs(times))) == [[], [Reason.FRAME_LOST], []]


def test_a_burst_that_is_too_long_does_not_pass_on_its_first_frames():
    placed, times = bursts(4, 6, 4)
    conveyor = counting("advance", placed)
    ended = conveyor.run(conveyor.inputs(times))
    assert reasons(ended) == [[], [Reason.LENGTH], [Reason.CUT_SHORT], []]


@pytest.mark.parametrize("offset_mm", [-200, 0, 300])
@pytest.mark.parametrize("position", ["plc", "speed", "advance"])
def test_neither_part_passes_when_the_sensor_drops_out_in_mid_bar(position, offset_mm):
    parts = [Bar(1, 400, 900), Bar(2, 925, 1500), Bar(3, 1535, 2100)]
    ended = Conveyor("plc", position, parts, {"top": offset_mm}).run()
    assert reasons(ended) == [[Reason.LENGTH], [Reason.LENGTH], []]


def test_the_rest_of_a_bar_does_not_pass_when_the_part_before_the_dropout_has_a_fault():
    parts = [Bar(1, 400, 600), Bar(9, 600, 900), Bar(2, 925, 1500), Bar(3, 1535, 2100)]
    ended = Conveyor("plc", "plc", parts).run()
    assert reasons(ended) == [[Reason.PART_ID], [Reason.LENGTH], []]


@pytest.mark.parametrize("position", ["plc", "speed", "advance"])
@pytest.mark.parametrize("trouble", ["camera", "lost inputs"])
def test_the_rest_of_a_bar_does_not_pass_when_the_part_before_was_given_up(position, trouble):
    conveyor = Conveyor(
        "plc", position, [Bar(1, 400, 1400), Bar(2, 1425, 1900), Bar(3, 2000, 2400)]
    )
    inputs = conveyor.inputs()
    opened = next(i for _, i in inputs if isinstance(i, tuple) and isinstance(i[1], Opened))
    fault = Fault(Reason.CAMERA, "a hiccup")
    hiccup = [("top", Failed(fault)), opened] if trouble == "camera" else [fault]
    index = next(index for index, (at, _) in enumerate(inputs) if conveyor.mm(at) > 700)
    inputs[index:index] = [(inputs[index][0], item) for item in hiccup]
    assert reasons(conveyor.run(inputs)) == [[Reason.CAMERA], [Reason.LENGTH], []]


def test_a_bar_does_not_pass_when_the_sensor_drops_out_just_behind_its_head():
    parts = [Bar(1, 400, 405), Bar(2, 425, 1000), Bar(3, 1100, 1500)]
    assert reasons(Conveyor("plc", "plc", parts).run()) == [[Reason.POSITION], [Reason.LENGTH], []]


def test_counting_proves_nothing_until_the_triggers_have_paused():
    conveyor = counting("advance", [])
    times = [0.1 + n * 0.26 for n in range(8)] + [5 + n * 0.26 for n in range(4)]
    ended = conveyor.run(conveyor.inputs({"top": times, "side": times}))
    assert reasons(ended) == [[Reason.CUT_SHORT], [Reason.CUT_SHORT], []]


def test_endless_stock_is_counted_off_in_sections_by_cameras_that_run_free():
    conveyor = Conveyor("count", "speed", [], {"top": 0, "side": 333})
    ended = conveyor.run()
    assert len(ended) > 5
    assert reasons(ended) == [[]] * len(ended)
