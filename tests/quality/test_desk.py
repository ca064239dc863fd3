"""The guards behind the window's buttons. A scripted model file holds its one class's name."""

from contextlib import closing

import pytest

from app.config_file import ConfigFile
from app.errors import AccessError, AppError, ConfigError, StoreError
from app.inspection.runner import Phase, Runner
from app.quality import swapping
from app.quality.desk import Desk
from app.quality.trial import Concern, run_trial
from tests.app.scripted import load_scripted
from tests.stations import PASSWORD, SIMULATED
from tests.waiting import until


@pytest.fixture
def desk(tmp_path):
    (tmp_path / "config.toml").write_text(SIMULATED + "[detector]\nmodel = 'old'")
    for name in ("old", "new"):
        (tmp_path / name).write_text(f"{name} dent")
    with closing(Desk(Runner(ConfigFile(tmp_path / "config.toml"), load=load_scripted))) as desk:
        desk.access.set_password("qa", PASSWORD)
        desk.add_recipe("bar", None)
        yield desk


def tried(desk, file, recipe="bar"):
    return run_trial(desk.runner.config, load_scripted, file, recipe, lambda done: None)


def files(folder):
    return {file: file.read_text() for file in folder.rglob("*.toml")}


def test_nothing_changes_without_an_engineer(desk, tmp_path):
    trial, before = tried(desk, tmp_path / "new"), files(tmp_path)
    desk.access.log_out()
    for act in (
        lambda: desk.save_config({}, {"plc": {"port": 1}}),
        lambda: desk.add_recipe("other", None),
        lambda: desk.save_recipe("bar", {}, {"number": 1}),
        lambda: desk.teach("bar", print, lambda: False),
        lambda: swapping.swap(desk, trial, "why"),
        lambda: swapping.roll_back(desk, "bar"),
    ):
        with pytest.raises(AccessError):
            act()
    assert files(tmp_path) == before


@pytest.mark.parametrize(
    "name", ["../x", "a/b", "a\\b", "", ".hidden", "NUL", "com1.a", "BAR", "=1+1"]
)
def test_a_recipes_name_is_a_plain_new_file_name(desk, tmp_path, name):
    before = files(tmp_path)
    with pytest.raises(ConfigError):
        desk.add_recipe(name, None)
    assert files(tmp_path) == before


def test_a_copy_has_no_number_and_cannot_take_anothers(desk):
    desk.save_recipe("bar", {}, {"number": 4, "trim_lead_mm": 9})
    desk.add_recipe("型材 2.0", "bar")
    assert desk.recipe_values("型材 2.0") == {"trim_lead_mm": 9}
    with pytest.raises(ConfigError, match="bar has the number 4"):
        desk.save_recipe("型材 2.0", {}, {"number": 4})


@pytest.mark.parametrize(
    ("meanwhile", "confirmation", "cause"),
    [
        (lambda desk, file: None, " ", "needs a confirmation: no golden reject"),
        (lambda desk, file: file.write_text("other"), "why", "file has changed"),
        (lambda desk, file: file.unlink(), "why", "No such file"),
        (lambda desk, file: desk.save_recipe("bar", {}, {"number": 1}), "why", "recipe or its"),
    ],
)
def test_only_what_was_tried_is_swapped(desk, tmp_path, meanwhile, confirmation, cause):
    trial = tried(desk, tmp_path / "new")
    meanwhile(desk, tmp_path / "new")
    with pytest.raises(Exception, match=cause):
        swapping.swap(desk, trial, confirmation)
    assert desk.book.named("bar").spec.model is None


def test_a_change_that_cannot_be_audited_is_undone(desk, tmp_path):
    before = files(tmp_path)
    with desk.database.writing("break it") as connection:
        connection.exec_driver_sql(
            "CREATE TRIGGER t BEFORE INSERT ON audit BEGIN SELECT RAISE(FAIL, 'full'); END"
        )
    for act in (
        lambda: swapping.swap(desk, tried(desk, tmp_path / "new"), "why"),
        lambda: swapping.swap(desk, tried(desk, tmp_path / "new", None), "why"),
        lambda: desk.save_recipe("bar", {}, {"number": 1}),
        lambda: desk.save_config({}, {"plc": {"port": 1}}),
    ):
        with pytest.raises(StoreError):
            act()
    assert (files(tmp_path), desk.runner.config.detector.model.name) == (before, "old")


def test_without_a_recipe_the_stations_model_is_swapped_and_both_copies_are_its_own(desk, tmp_path):
    runner = desk.runner
    runner.start()
    trial = tried(desk, tmp_path / "new", None)
    assert (Concern.OTHER_RECIPES in trial.concerns, trial.other_recipes) == (True, ["bar"])
    swapping.swap(desk, trial, "why")
    for name in ("old", "new"):
        (tmp_path / name).unlink()
    until(lambda: runner.state.setup.detector.names == ["new dent"])
    swapping.roll_back(desk, None)
    until(lambda: runner.state.setup.detector.names == ["old dent"])
    runner.close()
    runner.start()
    until(lambda: runner.phase is not Phase.STARTING)
    assert runner.state.setup.detector.names == ["old dent"]


def test_a_rollback_to_a_model_that_lacks_a_class_is_refused(desk, tmp_path):
    swapping.swap(desk, tried(desk, tmp_path / "new"), "why")
    desk.save_recipe("bar", {}, {"rules": [{"class": "new dent"}]})
    with pytest.raises(AppError, match="cannot detect"):
        swapping.roll_back(desk, "bar")
