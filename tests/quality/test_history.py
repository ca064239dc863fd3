"""Figures, pages, regrading and frames, against what a plain count of the records gives."""

import random
import threading
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest

from app.config import StorageConfig
from app.errors import StoreError
from app.inspection.assembly import Profile
from app.inspection.controls import Tags
from app.inspection.defect import Defect
from app.inspection.detector_process import DetectorInfo
from app.inspection.grading import judge
from app.inspection.recipes.recipe import Recipe, RecipeFile
from app.inspection.setup import Setup
from app.quality.regrading import regrade
from app.store import export
from app.store.browsing import read_page
from app.store.case import add_override, add_review, read_case
from app.store.database import Database
from app.store.figures import read_figures
from app.store.filter import Filter
from app.store.keeper import Keeper
from app.store.log import read_log
from app.store.marks import Action, Review
from app.store.recorder import Recorder
from app.verdict import Grade, Verdict
from camera.faults import Fault, Reason
from camera.frame import Layout
from camera.images import encode_jpeg
from tests.pictures import metal

THRESHOLDS = {"dent": 0.5, "dent%": 0.5, "spot": 0.5}
RECIPE = Recipe("bar", RecipeFile(rules=[{"class": "spot", "reject_above_mm": 3}]))
SETUP = Setup(
    RECIPE,
    DetectorInfo("model", "CPU", THRESHOLDS, list(THRESHOLDS), ()),
    Layout("camera", {"top": 0.1, "side": 0.1}),
)
FILTERS = {
    "everything": (Filter(), lambda r: True),
    "lot and shift": (Filter(lot="1", shift="B"), lambda r: (r["lot"], r["shift"]) == ("1", "B")),
    "verdict": (Filter(verdict="reject", recipe="bar"), lambda r: r["verdict"] == "reject"),
    "class": (
        Filter(class_name="dent%"),
        lambda r: any(d["class"] == "dent%" for d in r["defects"]),
    ),
    "part": (Filter(part_id="7"), lambda r: r["part_id"] == "7"),
    "overridden": (Filter(status="overridden"), lambda r: r["overrides"]),
    "nothing": (Filter(die="none"), lambda r: False),
}


def random_defect(rng):
    along, across, size = rng.uniform(0, 5900), rng.uniform(0, 180), rng.choice([2, 4, 6])
    place = ((along, along + size), (across, across + 1))
    return Defect(
        rng.choice(list(THRESHOLDS)), 0.9, (0, 0, 1, 1), rng.choice(["top", "side"]), *place
    )


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("history"), random.Random(0)
    with closing(Recorder(folder)) as recorder:
        for number in range(330):
            kind = rng.choice(["camera"] * 9 + ["simulated"])
            setup = replace(SETUP, layout=replace(SETUP.layout, kind=kind))
            tags = Tags(str(number // 100), shift=rng.choice("AB"), check_bar=rng.random() < 0.05)
            key = recorder.begin(str(number % 50), setup, {}, None, False, tags)
            found = [random_defect(rng) for _ in range(rng.choice([0, 0, 1, 3]))]
            judged = judge(found, 6000, RECIPE, THRESHOLDS)
            grade = judged.grade([Fault(Reason.DARK, "dark")] * (rng.random() < 0.1))
            recorder.finish(key, grade, Profile(length_mm=6000, defects=judged.defects))
            if found and rng.random() < 0.3:
                mark = read_case(recorder.database, key).marks[0]
                action = rng.choice([Action.CONFIRMED, Action.FALSE_ALARM])
                add_review(recorder.database, key, Review(action, None, mark.subject, mark.defect))
            if grade.verdict is Verdict.REJECT and rng.random() < 0.1:
                add_override(recorder.database, key, "qa", Verdict.PASS, "dust")
        with read_log(folder, Filter()) as records:
            yield recorder.database, list(records)


def production(records):
    return [r for r in records if r["source"] == "camera" and not r["check_bar"]]


@pytest.mark.parametrize(("wanted", "matches"), FILTERS.values(), ids=FILTERS)
def test_pages_and_figures_agree_with_the_records(history, wanted, matches):
    database, records = history
    records, listed = list(filter(matches, records)), []
    while page := read_page(database, wanted, listed[-1].id if listed else None):
        listed += page
    assert [row.id for row in listed] == [record["id"] for record in records][::-1]
    figures, counted = read_figures(database, wanted), production(records)
    defects = [
        found
        for record in counted
        for found in record["defects"]
        if (found["review"] or {}).get("action") != "false_alarm"
    ]
    verdicts = Counter(record["final_verdict"] for record in counted)
    assert figures.counts == verdicts
    assert dict(figures.classes) == Counter(found["class"] for found in defects)
    control = figures.control
    assert control.sizes.sum() == verdicts["pass"] + verdicts["reject"]
    assert (control.rates * control.sizes).sum() == pytest.approx(verdicts["reject"])
    for key, histogram in (("along_mm", figures.along), ("across_mm", figures.across)):
        bins = Counter((d["face"], int(sum(d[key]) / 2 / histogram.step_mm)) for d in defects)
        assert bins == {
            (face, place): count
            for face, counts in histogram.counts.items()
            for place, count in enumerate(counts)
            if count
        }


def test_digests_are_rebuilt_from_the_records_alone(history):
    database, _ = history

    def digests():
        with database.reading() as connection:
            return connection.exec_driver_sql("SELECT * FROM digest").all()

    before = digests()
    with database.writing("forget") as connection:
        connection.exec_driver_sql("DELETE FROM digest")
    Database(database.data_dir).close()
    assert digests() == before


def test_regrading_repeats_the_station_and_never_passes_a_faulty_profile(history):
    database, records = history
    same = regrade(database.data_dir, Filter(), RECIPE, lambda done: None)
    recorded = Counter(record["verdict"] for record in production(records))
    assert (same.before, same.after, same.changes) == (recorded, recorded, [])
    lenient = RecipeFile(rules=[{"class": list(THRESHOLDS), "reject_above_mm": 99}])
    result = regrade(database.data_dir, Filter(), Recipe("draft", lenient), lambda done: None)
    dark = [record for record in production(records) if "dark" in record["reason"]]
    assert result.after == {"pass": recorded.total() - len(dark), "uninspected": len(dark)}
    assert 0 < result.confirmed_passed < result.newly_passed


def test_a_review_never_makes_a_verdict_fail(tmp_path):
    with closing(Recorder(tmp_path)) as recorder, closing(Database(tmp_path)) as database:
        first, over = recorder.begin("", SETUP, {}, None, False), threading.Event()

        def review():
            while not over.is_set():
                add_review(database, first, Review(Action.CHECKED))
                over.wait(0.002)

        reviewer = threading.Thread(target=review)
        reviewer.start()
        try:
            for _ in range(100):
                key = recorder.begin("", SETUP, {}, None, False)
                recorder.finish(key, Grade(Verdict.PASS, "fine"), Profile())
        finally:
            over.set()
            reviewer.join()
        assert read_figures(database, Filter()).counts == {"pass": 100}


@pytest.mark.parametrize(
    ("room", "kept"),
    [
        (1000, {3, *range(10, 81, 10), 25, 50, 75, *range(65, 101)}),
        (3, {3, 90, 100}),
    ],
)
def test_frames_stay_for_the_window_rejects_a_sample_and_reviews(tmp_path, room, kept):
    image = metal(wh=(64, 48))
    quota_gb = (room + 0.5) * len(encode_jpeg(image)) / 1e9
    config = StorageConfig(frames_gb=quota_gb, recent_frames=20, pass_sample=25)
    with closing(Recorder(tmp_path)) as recorder:
        keys = [recorder.begin("", SETUP, {}, None, False) for _ in range(100)]
        add_review(recorder.database, 3, Review(Action.CHECKED))
        with closing(Keeper(recorder.database, config, 0)) as frames:
            for key in keys:
                verdict = Verdict.PASS if key % 10 else Verdict.REJECT
                recorder.finish(key, Grade(verdict, "why"), Profile())
                frames.add(key, "top", 0, 0.1, image, [], wait=True)
        stored = {key: frame for key in keys for frame in read_case(recorder.database, key).frames}
    assert set(stored) == kept
    assert {frame.path for frame in stored.values()} == set(tmp_path.glob("full-frames/*/*"))


def test_a_log_that_is_too_long_for_a_workbook_is_refused_at_once(history, tmp_path, monkeypatch):
    database, records = history
    lot = [record for record in records if record["lot"] == "0"]
    monkeypatch.setattr(export, "_SHEET_ROWS", len(lot))
    with pytest.raises(StoreError, match="does not fit"):
        export.export_log(
            database.data_dir, Filter(lot="0"), tmp_path / "a.xlsx", None, pytest.fail
        )
    assert list(tmp_path.iterdir()) == []
