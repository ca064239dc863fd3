"""What a quality engineer does in Review."""

import csv
import subprocess

import openpyxl
import pytest
from PySide6.QtCore import QPointF

from app.store.audit import Act
from models import load_detector
from models.training.datasets.splits import read_split
from tests.app.scripted import load_scripted
from tests.ui.test_operating import replaying


def reviewing(user):
    user.sees(lambda: user.runner.ran_out)
    user.press("F2")
    return user.review.profiles


def at(user, part_id):
    view = user.review.profiles.view
    user.sees(lambda: view.case and view.case.record["part_id"] == part_id and not view.lane.busy)


def job_done(user):
    user.sees(lambda: not user.shell.job_lane.busy)


def pdf_text(file):
    return subprocess.check_output(["pdftotext", "-layout", file, "-"], encoding="utf-8")


def test_relabelling_by_keyboard_and_exporting_the_data_set(launch, tmp_path):
    cues = ("defect", "clean", "clean", "defect", "defect", "defect", "defect")
    user = launch(replaying(tmp_path, *cues), load=load_scripted)
    profiles = reviewing(user)
    picture = profiles.view.picture
    at(user, "06.png")
    user.press("C")
    assert user.records(status="reviewed") == []
    user.log_in()
    at(user, "05.png")
    user.press("F")
    at(user, "04.png")
    user.pick(profiles.judging.classes, "Another class…")
    user.answer("die line")
    at(user, "03.png")
    user.press("B Shift+Right Ctrl+Down Return Down")
    at(user, "02.png")
    user.press("D")
    corners = [picture.transform().map(QPointF(*xy)).toPoint() for xy in ((300, 200), (400, 260))]
    user.drag(picture, *corners)
    user.press("1 Down")
    at(user, "01.png")
    user.press("K")
    at(user, "00.png")
    user.press("K")
    user.sees(lambda: len(user.trail(Act.REVIEW)) == 7)
    assert {entry.who for entry in user.trail(Act.REVIEW)} == {"qa"}
    user.sees(lambda: [row.reviewed for row in profiles.listed] == [True] * 7)

    user.review.tabs.setCurrentWidget(training := user.review.training)
    user.type(training.folder, str(tmp_path / "set"))
    user.click(training.export)
    user.sees(training.exported.text)
    assert "Frames: 6, of which clean: 2. Boxes: 4." in training.exported.text()
    assert "unjudged detections: 1" in training.exported.text()
    split = read_split(tmp_path / "set", "all")
    labels = {
        int(example.path.stem.split("-")[0]) - 1: [
            (split.names[class_id], pytest.approx(xyxy.tolist(), abs=2))
            for class_id, xyxy in zip(loaded.class_id, loaded.xyxy, strict=True)
        ]
        for example in split.examples
        if (loaded := example.load().labels) is not None
    }
    assert labels == {
        6: [("<b>dent", [100, 100, 140, 120])],
        5: [],
        4: [("die line", [100, 100, 140, 120])],
        3: [("<b>dent", [104, 100, 144, 124])],
        2: [("<b>dent", [300, 200, 400, 260])],
        1: [],
    }


def test_filtering_overriding_charts_exports_and_reports(launch, tmp_path):
    config = replaying(tmp_path, "defect", "clean", "defect", "not finite", "clean")
    user = launch(config, load=load_scripted)
    profiles, review = reviewing(user), user.review
    user.pick(review.filters.choices["class_name"], "<b>dent")
    user.sees(lambda: [row.part_id for row in profiles.listed] == ["02.png", "00.png"])
    at(user, "02.png")
    user.click(profiles.judging.buttons["O"])
    user.log_in()
    override = profiles.judging.override
    assert not override.save.isEnabled()
    user.type(override.reason, "=only dust <i>")
    user.click(override.save)
    user.sees(lambda: "REJECT to PASS by qa" in profiles.view.override.text())

    user.click(profiles.judging.buttons["R"])
    user.name_file(tmp_path / "profile.pdf")
    job_done(user)
    for words in ("Profile 02.png", "<b>dent", "=only dust <i>", "Replay: not production"):
        assert words in pdf_text(tmp_path / "profile.pdf")

    user.pick(review.filters.choices["class_name"], "Any class")
    user.pick(review.filters.period, "This shift")
    review.tabs.setCurrentWidget(review.statistics)
    user.sees(lambda: "Yield 60%" in review.statistics.summary.text())
    user.sees(lambda: not review.statistics.charts.undrawn)
    assert list(review.statistics.charts.rates.yData) == [25]
    for kind, export in review.exports.items():
        user.click(export)
        user.name_file(tmp_path / f"all.{kind}")
        job_done(user)
    rows = list(csv.DictReader((tmp_path / "all.csv").read_text("utf-8-sig").splitlines()))
    told = [rows[2][key] for key in ("verdict", "final_verdict", "override_reason")]
    assert (len(rows), told) == (5, ["reject", "pass", "'=only dust <i>"])
    assert openpyxl.load_workbook(tmp_path / "all.xlsx")["Defects"].max_row == 3
    assert "Yield 60%" in pdf_text(tmp_path / "all.pdf")

    review.tabs.setCurrentWidget(trail := review.trail)
    user.sees(lambda: trail.table.rowCount())
    assert [trail.table.item(0, x).text() for x in (1, 2)] == ["qa", "Verdict overridden"]


def test_regrading_under_a_draft_changes_neither_recipe_nor_records(launch, tmp_path):
    config = replaying(tmp_path, "defect", "clean", "defect", "trace")
    rule = "[[rules]]\nclass = '<b>dent'\n"
    user = launch("recipe.name = 'bar'\n" + config, recipes={"bar": rule}, load=load_scripted)
    reviewing(user)
    before = user.records()
    user.review.tabs.setCurrentWidget(tab := user.review.regrading)
    user.type_in_cell(tab.editor.rules.table, 0, 4, "5")
    user.click(tab.run)
    user.sees(lambda: tab.totals.rowCount())
    assert [tab.totals.item(y, 4).text() for y in (0, 1)] == ["50%", "100%"]
    assert [tab.changes.item(y, 0).text() for y in (0, 1)] == ["00.png", "02.png"]
    assert (user.records(), (tmp_path / "data/recipes/bar.toml").read_text()) == (before, rule)


def test_training_on_the_reviews_gives_a_model_to_try(launch):
    user = launch(overrides=["simulation.defective_share=1"], profiles=4)
    profiles = reviewing(user)
    user.press("Ctrl+L")
    user.log_in()
    for _ in range(sum(len(record["defects"]) or 1 for record in user.records())):
        user.sees(lambda: profiles.view.case and not profiles.view.lane.busy)
        user.press("C" if profiles.view.mark else "Down")
    assert "last profile" in user.foot.message.text()
    user.sees(lambda: not user.shell.reviews.busy)
    user.review.tabs.setCurrentWidget(training := user.review.training)
    user.click(training.export)
    user.sees(training.data.text)
    training.minutes.setValue(0.1)
    user.click(training.train)
    run, seen = user.shell.training, []
    run.changed.connect(lambda: seen.append((run.running, training.progress.value())))
    user.sees(lambda: seen and not run.running)
    assert any(running and percent for running, percent in seen), training.log.toPlainText()
    assert training.try_model.isEnabled(), training.log.toPlainText()
    assert load_detector(user.shell.training.model).names == load_detector().names
    user.click(training.try_model)
    user.sees(lambda: user.settings.models.trial)
    assert user.settings.models.trial.file == user.shell.training.model
