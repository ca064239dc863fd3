"""The settings dialog, and who may use it."""

import pickle
import shutil
import time
import tomllib
from pathlib import Path

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from app.config import DEFAULT_FILE
from app.inspection.runner import Phase
from app.store.audit import Act
from app.store.case import add_review, read_case
from app.store.marks import Action, Review
from models import load_detector
from models.inference.loading import STARTER_MODEL
from tests.app.scripted import load_scripted
from tests.gentl_rig import MONO
from tests.pictures import bar
from tests.stations import SIMULATED, TWO_CAMERAS, bars_passing, starter_with


class Hostile:
    def __init__(self, trace):
        self.trace = trace

    def __reduce__(self):
        return Path.touch, (self.trace,)


def comments(text):
    return [line[line.index("#") :] for line in text.splitlines() if "#" in line]


def point(picture, x, y):
    return picture.transform().map(QPointF(x, y)).toPoint()


def pin_a_reject(user):
    user.sees(lambda: user.records(verdict="reject"))
    record_id = user.records(verdict="reject")[0]["id"]
    user.sees(lambda: user.counted() > record_id)
    case = read_case(user.shell.database, record_id)
    pin = Review(Action.PINNED, case.frame_of(case.marks[0]).id, who="qa")
    add_review(user.shell.database, record_id, pin)


def test_swapping_refusing_and_rolling_back_weights_under_load(launch, tmp_path, port):
    import torch

    names = load_detector().names
    good = Path(shutil.copy(STARTER_MODEL, tmp_path / "good.alusight"))
    blind = starter_with(tmp_path / "blind.alusight", thresholds=[0.9999] * len(names))
    foreign = starter_with(tmp_path / "foreign.alusight", classes=[f"x{n}" for n in names])
    (tmp_path / "cut.alusight").write_bytes(STARTER_MODEL.read_bytes()[:100_000])
    torch.save({"model": Hostile(tmp_path / "ran")}, tmp_path / "hostile.pt")
    (tmp_path / "pickle.pt").write_bytes(pickle.dumps(Hostile(tmp_path / "ran")))
    recipe = "# Agreed with the customer.\n[[rules]]\nclass = 'impact'\n"
    user = launch(TWO_CAMERAS.format(port=port), recipes={"bar": recipe}, commissioning=True)
    user.running()
    models = user.open_settings("models")

    def choose(file):
        user.click(models.choose)
        user.name_file(file)
        user.sees(lambda: not models.lane.busy)
        models.refresh()

    def inspected_with(name):
        after = user.records()[-1]["id"]
        user.sees(lambda: any(r["ended_at"] and name in r["model"] for r in user.records()[after:]))

    with bars_passing(port) as results:
        user.click_row(models.files, 0)
        user.sees(lambda: models.trial)
        assert "No reject is pinned" in models.view.concerns.text()
        assert not models.swap.isEnabled()
        pin_a_reject(user)

        for file in ("cut.alusight", "hostile.pt", "pickle.pt", foreign):
            choose(tmp_path / file)
            assert (models.swap.isEnabled(), models.view.title.text()[:7]) == (False, "Refused")
        assert "cannot detect" in user.settings.message.text()
        assert not (tmp_path / "ran").exists()

        choose(good)
        assert "alunet" in models.view.card.text()
        assert (models.trial.lost, models.view.concerns.text()) == (0, "")
        assert "scratch" in models.view.summary.text()
        user.click(models.swap)
        inspected_with("good.alusight")
        good.unlink()

        choose(blind)
        assert "would now pass" in models.view.concerns.text()
        assert (models.trial.lost > 0, models.swap.isEnabled()) == (True, False)
        user.type(models.confirmation, "for a test")
        user.click(models.swap)
        inspected_with("blind.alusight")

        user.click(models.roll_back)
        inspected_with("good.alusight")
    assert [result.part_id for result in results] == list(range(1, len(results) + 1))
    assert {result.verdict for result in results} == {"pass", "reject"}
    assert [health.lost for health in user.runner.state.cameras.values()] == [0, 0]
    rollback, forced, plain = user.trail(Act.SWAP, Act.ROLLBACK)
    assert (rollback.act, forced.who, plain.detail["concerns"]) == ("rollback", "qa", [])
    assert (forced.detail["confirmation"], forced.detail["concerns"]) == (
        "for a test",
        ["golden rejects lost"],
    )
    assert "# Agreed with the customer." in (tmp_path / "data/recipes/bar.toml").read_text()
    user.runner.stop(and_start=True)
    user.sees(lambda: user.runner.phase is Phase.RUNNING)
    assert user.runner.state.setup.detector.model.startswith("good.alusight")


def test_editing_a_recipe_keeps_its_comments_and_holds_from_the_next_profile(launch, tmp_path):
    text = (DEFAULT_FILE.parent / "docs/recipes/powder-coated-rail.toml").read_text()
    user = launch("recipe.name = 'rail'\n" + SIMULATED, recipes={"rail": text})
    user.sees(user.counted)
    editor, file = user.open_settings("recipes").editor, tmp_path / "data/recipes/rail.toml"
    user.type_in_cell(editor.rules.table, 1, 4, "2,5")
    user.click(editor.save)
    user.sees(lambda: "reject_above_mm = '2,5'" in user.settings.message.text())
    user.type_in_cell(editor.rules.table, 1, 0, "scratches")
    user.type_in_cell(editor.rules.table, 1, 4, "2.5")
    user.click(editor.save)
    user.sees(lambda: "cannot detect" in user.settings.message.text())
    assert file.read_text() == text

    user.type_in_cell(editor.rules.table, 1, 0, "scratch")
    editor.tabs.setCurrentWidget(zones := editor.zones)
    user.click(zones.draw_band)
    user.drag(zones.picture, point(zones.picture, 50, 40), point(zones.picture, 300, 440))
    user.click(zones.draw_zone)
    user.drag(zones.picture, point(zones.picture, 50, 300), point(zones.picture, 300, 200))
    user.answer("visible")
    assert [box.text for box in zones.picture.boxes] == ["inspected", "visible"]
    user.click(editor.save)
    user.sees(lambda: user.records()[-1]["recipe_version"] == 2)
    saved = tomllib.loads(file.read_text())
    assert saved["rules"][1] == {"class": "scratch", "reject_above_mm": 2.5, "max_per_metre": 1}
    assert saved["faces"]["top"] == {
        "band_mm": pytest.approx([4, 44], abs=0.3),
        "camera": {"exposure_us": 60},
    }
    assert saved["zones"][0]["across_mm"] == pytest.approx([20, 30], abs=0.3)
    assert comments(file.read_text()) == comments(text)
    assert user.records(verdict="uninspected")[:-1] == []
    user.sees(lambda: user.trail(Act.RECIPE))
    assert "2.5" in str(user.trail(Act.RECIPE)[0].detail)


def test_setting_up_a_camera_from_discovery_to_its_first_pass(launch, rig, tmp_path):
    rig.set("noisy")
    rig.set("frame.raw", bar()[..., 0].tobytes())
    config = DEFAULT_FILE.read_text().replace("producers = []", f"producers = ['{rig.producer}']")
    user = launch(config, [f"storage.data_dir={tmp_path / 'data'}"], load=load_scripted)
    user.running()
    user.press("F6")
    cameras, settings = user.open_settings("cameras"), user.settings
    user.click(cameras.search)
    user.sees(lambda: cameras.found.count() > 1)
    user.click(cameras.add)
    user.answer("top")
    user.pick(
        cameras.found, next(filter(lambda t: MONO in t, map(cameras.found.itemText, range(9))))
    )
    for key, text in {"width_px": "320", "height_px": "240", "frame_rate": "15"}.items():
        user.type(cameras.form.editors[key], text)
    user.pick(cameras.form.editors["trigger"], "software")
    user.click(cameras.preview)
    ruler = cameras.calibration
    user.sees(lambda: ruler.picture.image is not None and ruler.picture.image.shape[0] == 240)
    assert "Width" in [cameras.offered.item(y, 0).text() for y in range(cameras.offered.rowCount())]
    user.click(ruler.measure)
    for x in (60, 260):
        user.click(ruler.picture, point(ruler.picture, x, 100))
    user.click(ruler.use)
    assert float(cameras.form.editors["mm_per_px"].text()) == pytest.approx(0.5, rel=0.01)

    user.click(settings.save)
    user.sees(lambda: "line.ends must be set" in settings.message.text())
    assert (tmp_path / "config.toml").read_text() == config
    line = user.open_settings("line").form.editors
    user.pick(line["line.ends"], "a count of frames")
    user.pick(line["line.position"], "a fixed advance")
    user.type(line["line.advance_mm"], "100")
    user.type(line["line.frames_per_profile"], "4")
    user.click(settings.save)
    user.sees(lambda: settings.message.text() == "Saved.")
    assert comments((tmp_path / "config.toml").read_text()) == comments(config)
    assert 'line.ends: unset → "count"' in user.trail(Act.SETTINGS)[0].detail["changes"]

    recipes = user.open_settings("recipes")
    user.click(recipes.editor.add)
    user.answer("bar")
    user.click(recipes.teach)
    user.sees(lambda: "Taught for: top" in recipes.status.text())
    user.click(settings.close_button)
    user.pick(user.live.operating.recipe, "bar")
    user.press("F5")
    user.sees(lambda: "PASS" in user.live.verdict.word.text())
    assert user.records()[-1]["source"] == "camera"


def test_a_saved_setting_waits_for_a_restart_and_registers_show_live(launch, port):
    user = launch(load=load_scripted)
    user.running()
    plc, settings = user.open_settings("plc"), user.settings
    user.pick(plc.form.editors["plc.mode"], "Modbus server")
    user.type(plc.form.editors["plc.port"], str(port))
    shifts = user.open_settings("shifts").shifts.table
    user.type_in_cell(shifts, 0, 0, "early")
    user.click(settings.save)
    user.sees(lambda: "early" in user.runner.config.shifts.starts)
    assert user.runner.state.plc == "off"
    user.click(settings.restart)
    user.agree()
    user.open_settings("plc")
    user.sees(lambda: plc.registers.rowCount() == 20)
    beat = plc.registers.item(9, 2).text()
    user.sees(lambda: plc.registers.item(9, 2).text() != beat)
    assert "simulated" in plc.registers.item(10, 2).text()


def test_settings_need_a_login_and_close_when_it_lapses(launch):
    user = launch(overrides=["window.idle_logout_min=0.03"], load=load_scripted)
    user.press("F3")
    user.log_in(password="short")
    assert ("8 characters" in user.login.problem.text(), user.settings.isVisible()) == (True, False)
    user.login.problem.clear()
    user.log_in()
    user.sees(user.settings.isVisible)
    until = time.monotonic() + 3
    while time.monotonic() < until:
        QTest.keyClick(user.settings.windowHandle(), Qt.Key.Key_Shift)
        user.qtbot.wait(100)
    assert user.settings.isVisible()
    user.sees(lambda: not user.settings.isVisible())
    user.press("F3")
    user.log_in(password="not the password")
    assert ("wrong" in user.login.problem.text(), user.settings.isVisible()) == (True, False)
    assert not user.login.again.isVisible()
