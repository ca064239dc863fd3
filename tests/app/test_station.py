import itertools
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from app.config import PlcConfig
from app.errors import ConfigError
from app.plc.link import Link
from camera.faults import Fault, Reason
from camera.frame import Layout, Status
from camera.images import read_image
from tests.app.scripted import ScriptedSource, profile


def with_frame(events, index=1, **changes):
    return [replace(event, **changes) if n == index else event for n, event in enumerate(events)]


class Listening(Link):
    """Hears what a PLC would, and asks for whichever recipe it is told to."""

    requested_recipe = 0

    def __init__(self, on_send=lambda notice: None):
        super().__init__(PlcConfig())
        self.heard, self._on_send = [], on_send

    def _enqueue(self, notice):
        self.heard.append(notice.grade.verdict)
        self._on_send(notice)


def test_each_profile_is_recorded_with_its_verdict_detections_and_evidence(make_station, logged):
    make_station([*profile("a"), *profile("b", "clean", "defect"), *profile("a", "trace")]).run()
    clean, rejected, faint = logged()
    assert [record["verdict"] for record in (clean, rejected, faint)] == ["pass", "reject", "pass"]
    [defect] = rejected["defects"]
    assert [defect[key] for key in ("class", "score", "xyxy", "along_mm", "across_mm")] == [
        *("<b>dent", 0.9),
        *([740, 100, 780, 120], [74, 78], [10, 12]),
    ]
    assert rejected["reason"] == "<b>dent, 4.0 mm, score 0.90, on top at 74 mm: any defect rejects"
    assert read_image(Path(defect["crop"])).shape == (148, 168, 3)
    assert read_image(Path(rejected["overview"])).shape == (480, 1280, 3)
    assert (faint["defects"], [trace["score"] for trace in faint["traces"]]) == ([], [0.2])
    assert [clean[key] for key in ("source", "model", "device", "coverage")] == [
        *("replay", "model of <b>dent", "scripted device", "assumed")
    ]


@pytest.mark.parametrize(
    ("events", "reason"),
    [
        (profile("bad", "raise"), "out of memory"),
        (profile("bad", "not finite"), "not finite"),
        (profile("bad", "crash"), "process died"),
        (profile("bad", "hang"), "did not answer within 2 s"),
        (profile("bad", "clean", "crash", "clean"), "at 64 mm: detection failed"),
        (with_frame(profile("bad"), image=None, fault=Fault(Reason.FRAME_LOST, "gone")), "gone"),
        (with_frame(profile("bad"), image=None), "no image"),
        (with_frame(profile("bad"), image=profile("bad")[1].image // 20), "dark"),
        (with_frame(profile("bad"), image=profile("bad")[1].image | 255), "blown out"),
        (with_frame(profile("bad", "clean", "clean"), 2, offset_px=660), "a gap of 2 mm at 64"),
        (profile("bad")[::2], "no frame shows the profile"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_never_passes_and_the_station_recovers(make_station, logged, events, reason):
    make_station([*profile("before"), *events, *profile("after", "defect")], timeout_s=2).run()
    records = logged()
    assert [record["verdict"] for record in records] == ["pass", "uninspected", "reject"]
    assert reason in records[1]["reason"]


def test_nothing_passes_while_the_detector_cannot_be_restarted(make_station, logged, tmp_path):
    model = tmp_path / "model"
    model.touch()
    station = make_station([*profile("a", "crash"), *profile("b"), *profile("c")], model=model)
    station.run(on_result=lambda result: model.unlink() if result.part_id == "a" else model.touch())
    assert [record["verdict"] for record in logged()] == ["uninspected", "uninspected", "pass"]
    assert "model is gone" in logged()[1]["reason"]


def test_ready_does_not_return_on_a_status_from_before_the_detectors_restart(
    make_station, monkeypatch
):
    monkeypatch.setattr(ScriptedSource, "layout", Layout("simulated", {"top": 0.1}, live=True))
    stale, after = Status({}), time.monotonic() + 3600
    full = Status({}, (Fault(Reason.QUEUE_FULL, "full"),), at=after)
    script = [stale, *profile("a", "crash"), stale, stale, full, *[Status({}, at=after)] * 2]
    shown = []
    make_station(script).run(on_faults=lambda faults: shown.append([f.reason for f in faults]))
    assert shown[shown.index([Reason.DETECTOR]) :] == [[Reason.DETECTOR], [Reason.QUEUE_FULL], []]


def test_a_pass_is_durable_before_it_is_signalled(make_station, logged):
    stored = []
    make_station(profile("a"), plc=Listening(lambda _: stored.extend(logged()))).run()
    assert [record["verdict"] for record in stored] == ["pass"]


@pytest.mark.parametrize("table", ["profile", "verdict"])
def test_nothing_passes_while_the_database_fails_and_the_line_is_still_told(
    make_station, logged, tmp_path, table
):
    plc, alarms = Listening(), []
    station = make_station([*profile("a"), *profile("b", "defect"), *profile("c")], plc=plc)
    with closing(sqlite3.connect(tmp_path / "alusight.db")) as database:
        database.execute(
            f"CREATE TRIGGER t BEFORE INSERT ON {table} BEGIN SELECT RAISE(FAIL, 'full'); END"
        )

        def mend_after_b(result):
            alarms.append([fault.reason for fault in station.state.faults])
            if result.part_id == "b":
                database.execute("DROP TRIGGER t")

        station.run(on_result=mend_after_b)
    assert plc.heard == ["uninspected", "reject", "pass"]
    assert alarms == [[Reason.STORE], [Reason.STORE], []]
    assert [record["part_id"] for record in logged(verdict="pass")] == ["c"]


def test_nothing_passes_while_evidence_cannot_be_stored(make_station, logged, tmp_path):
    (tmp_path / "evidence").touch()
    make_station(profile("a")).run()
    assert (logged()[0]["verdict"], logged()[0]["code"]) == ("uninspected", Reason.STORE)


def test_a_source_that_fails_ends_its_profile(make_station, logged):
    def events():
        yield from profile("a")[:-1]
        raise OSError("cable")

    station = make_station(events())
    with pytest.raises(OSError, match="cable"):
        station.run()
    assert "stopped before the end" in logged()[0]["reason"]


def test_an_endless_source_is_read_only_a_little_ahead(make_station, logged):
    numbers = itertools.count()
    make_station(event for number in numbers for event in profile(str(number))).run(profiles=5)
    assert len(logged()) == 5
    assert next(numbers) <= 8


def test_a_band_is_all_that_is_inspected_and_boxes_keep_their_place(make_station, logged, tmp_path):
    (tmp_path / "r.toml").write_text("[faces.top]\nband_mm = [10, 30]")
    outside, inside = profile("outside", "defect"), profile("inside")
    inside[1].image[100, 0] = outside[1].image[0, 0]
    make_station([*outside, *inside], "r").run()
    assert [[d["across_mm"] for d in record["defects"]] for record in logged()] == [[], [[20, 22]]]


def test_a_recipes_floor_can_lie_under_the_models_threshold(make_station, logged, tmp_path):
    (tmp_path / "r.toml").write_text("[[rules]]\nclass = '<b>dent'\nmin_score = 0.15")
    make_station(profile("a", "trace"), "r").run()
    assert logged()[0]["verdict"] == "reject"


def test_a_model_that_lacks_a_class_of_the_recipe_is_refused(make_station, tmp_path):
    (tmp_path / "r.toml").write_text("[[rules]]\nclass = 'crack'")
    with pytest.raises(ConfigError, match=r"names crack, which the model .* cannot detect"):
        make_station([], "r")


def test_a_recipe_for_other_faces_is_refused(make_station, tmp_path):
    (tmp_path / "r.toml").write_text("[faces.Top]")
    with pytest.raises(ConfigError, match="is for Top, but the frames show top"):
        make_station([], "r")


def test_recipe_and_model_are_fixed_when_a_profile_starts(make_station, logged, tmp_path):
    (tmp_path / "spots").write_text("spot")
    (tmp_path / "strict.toml").write_text("number = 1")
    lenient = "number = 2\nmodel = 'spots'\n[[rules]]\nclass = 'spot'\nreject_above_mm = 9"
    (tmp_path / "lenient.toml").write_text(lenient)
    (tmp_path / "wrong.toml").write_text("number = 3\n[[rules]]\nclass = 'spot'")
    a, b, c, d, e = (
        profile(name, "clean", "defect" if name < "d" else "clean") for name in "abcde"
    )

    class Asking(Listening):
        def claim(self, part_id):
            self.requested_recipe = next(requests)

    requests = iter([2, 2, 3, 2, 2])
    b[0] = replace(b[0], requested_recipe=1)  # it started before the request, yet is seen after it
    b[2] = replace(b[2], image=b[1].image)
    make_station([*a, *b, *c, *d, *e], "strict", Asking()).run()
    assert [(r["verdict"], r["recipe"], r["model"][9:]) for r in logged()] == [
        ("reject", "strict", "<b>dent"),
        ("uninspected", "lenient", "spot"),
        ("pass", "lenient", "spot"),
        ("uninspected", "lenient", "spot"),
        ("pass", "lenient", "spot"),
    ]
    assert "recipe 3 cannot be used: the recipe wrong names spot" in logged()[3]["reason"]
