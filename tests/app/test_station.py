import itertools
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from camera.frame import Frame
from camera.images import read_image
from tests.app.scripted import frame


def test_each_profile_is_recorded_with_its_verdict_detections_and_evidence(make_station, logged):
    make_station([frame("a"), frame("b", "defect"), frame("a", "trace")]).run()
    clean, rejected, faint = logged()
    assert [record["verdict"] for record in (clean, rejected, faint)] == ["pass", "reject", "pass"]
    [defect] = rejected["defects"]
    assert (defect["class"], defect["score"], defect["xyxy"]) == (
        "<b>dent",
        0.9,
        [100, 100, 140, 120],
    )
    assert read_image(Path(defect["crop"])).shape == (148, 168, 3)
    assert read_image(Path(clean["overview"])).shape == (480, 640, 3)
    assert (faint["defects"], [trace["score"] for trace in faint["traces"]]) == ([], [0.2])
    assert (clean["source"], clean["model"], clean["device"]) == (
        "replay",
        "scripted model",
        "scripted device",
    )


@pytest.mark.parametrize(
    ("frames", "reason"),
    [
        ([frame("bad", "raise")], "out of memory"),
        ([frame("bad", "not finite")], "not finite"),
        ([frame("bad", "crash")], "process died"),
        ([frame("bad", "hang")], "did not answer within 2 s"),
        ([frame("bad", "crash", 0, False), frame("bad", index=1)], "frame 1: detection failed"),
        ([Frame("bad", 0, True, None, fault="the file is empty")], "the file is empty"),
        ([replace(frame("bad"), image=frame("bad").image // 20)], "dark"),
        ([replace(frame("before"), part_id="bad")], "identical"),
        ([frame("bad", last=False)], "stopped before the end"),
        ([frame("bad", last=False), frame("bad", index=2)], "a frame was lost"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_never_passes_and_the_station_recovers(make_station, logged, frames, reason):
    make_station([frame("before"), *frames, frame("after", "defect")], timeout_s=2).run()
    records = logged()
    assert [record["verdict"] for record in records] == ["pass", "uninspected", "reject"]
    assert reason in records[1]["reason"]


def test_nothing_passes_while_the_detector_cannot_be_restarted(make_station, logged, tmp_path):
    model = tmp_path / "model"
    model.touch()
    station = make_station([frame("a", "crash"), frame("b"), frame("c")], model=model)
    station.run(on_result=lambda result: model.unlink() if result.part_id == "a" else model.touch())
    assert [record["verdict"] for record in logged()] == ["uninspected", "uninspected", "pass"]
    assert "model is gone" in logged()[1]["reason"]


def test_a_verdict_is_durable_before_anyone_hears_of_it(make_station, logged):
    heard = []
    make_station([frame("a")]).run(on_result=lambda _: heard.append(logged()[0]["verdict"]))
    assert heard == ["pass"]


@pytest.mark.parametrize("table", ["profile", "verdict"])
def test_nothing_passes_while_the_database_fails(make_station, logged, tmp_path, table):
    station = make_station([frame("a"), frame("b", "defect"), frame("c")])
    alarms = []
    with closing(sqlite3.connect(tmp_path / "alusight.db")) as database:
        database.execute(
            f"CREATE TRIGGER t BEFORE INSERT ON {table} BEGIN SELECT RAISE(FAIL, 'full'); END"
        )

        def mend_after_b(result):
            alarms.append(bool(station.state.alarm))
            if result.part_id == "b":
                database.execute("DROP TRIGGER t")

        station.run(on_result=mend_after_b)
    verdicts = [result.grade.verdict for result in reversed(station.state.recent)]
    assert (verdicts, alarms) == (["uninspected", "reject", "pass"], [True, True, False])
    assert [record["part_id"] for record in logged(verdict="pass")] == ["c"]


def test_nothing_passes_without_its_evidence(make_station, tmp_path):
    (tmp_path / "evidence").touch()
    station = make_station([frame("a")])
    station.run()
    assert (station.state.recent[0].grade.verdict, station.state.unrecorded) == ("uninspected", 1)


def test_a_source_that_fails_ends_its_profile_and_raises_the_alarm(make_station, logged):
    def frames():
        yield frame("a", last=False)
        raise OSError("cable")

    station = make_station(frames())
    with pytest.raises(OSError, match="cable"):
        station.run()
    assert "stopped before the end" in logged()[0]["reason"]
    assert "cable" in station.state.alarm


def test_an_endless_source_is_read_only_a_little_ahead(make_station, logged):
    numbers = itertools.count()
    make_station(frame(str(number)) for number in numbers).run(profiles=5)
    assert len(logged()) == 5
    assert next(numbers) <= 8
