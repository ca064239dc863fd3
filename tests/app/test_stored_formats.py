"""Files as released versions stored them. Every later release must open them; never edit one."""

import json
import math
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from app.inspection.recipes.book import read_recipe
from app.quality.access import Access
from app.store.case import pinned_cases
from app.store.database import Database
from app.store.figures import read_figures
from app.store.filter import Filter
from app.store.recorder import Recorder
from app.store.schema import VERSIONS, version_of
from models import load_detector
from models.inference.loading import load_network
from tests.app.test_store import SETUP
from tests.pictures import metal

STORED = Path(__file__).parent / "stored"


def lay_out(folder, version):
    with closing(sqlite3.connect(folder / "alusight.db")) as database:
        database.executescript((STORED / f"schema_{version}.sql").read_text("utf-8"))


def holds(record, stored):
    """Later releases may add keys."""
    if isinstance(stored, dict):
        return all(holds(record[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(record) == len(stored) and all(map(holds, record, stored))
    return record == stored or (str(stored).endswith(".jpg") and record.endswith(stored))


@pytest.mark.parametrize("version", VERSIONS)
def test_each_schema_is_backed_up_migrated_and_written_to(tmp_path, logged, version):
    lay_out(tmp_path, version)
    with closing(Recorder(tmp_path)) as recorder:
        counted = read_figures(recorder.database, Filter(source="simulated")).counts
        assert recorder.begin("new", SETUP, {}, None, False) == counted.total() + 1
    assert version_of(tmp_path / "alusight.db") == VERSIONS[-1]
    backups = [version_of(file) for file in tmp_path.glob("backups/*")]
    assert backups == [version] * (version != VERSIONS[-1])
    if version != "1":
        lines = (STORED / f"schema_{version}.jsonl").read_text("utf-8").splitlines()
        assert holds(logged()[:-1], list(map(json.loads, lines)))


def test_engineers_and_golden_frames_of_schema_3(tmp_path):
    lay_out(tmp_path, 3)
    with closing(Database(tmp_path)) as database:
        Access(database, lambda: 60).log_in("qa", "correct horse")
        [case] = pinned_cases(database, "rail")
    assert [mark.defect.class_name for mark in case.marks if mark.stands] == ["脏点"]


def test_a_recipe_of_format_1():
    recipe = read_recipe(STORED / "recipe_1.toml")
    spec = recipe.spec
    assert (spec.number, spec.rule("脏点", "visible").reject_above_mm) == (7, math.inf)
    assert (spec.check_bar[0].at_mm, recipe.face("top").camera.features) == (30, {"Gain[Red]": 1.5})
    assert (recipe.taught["top"].frame_wh, spec.model.exists()) == ((320, 240), True)


@pytest.mark.parametrize(("version", "score"), [(1, 0.902), (2, 0.860), (3, 0.860)])
def test_a_model_file_of_each_format(version, score):
    """Its weights are made up, and nearly all zero, so that it is small."""
    from models.inference.cuda import CudaBackend

    detector = load_detector(file := STORED / f"model_{version}.alusight", "cpu")
    in_float = replace(detector, backend=CudaBackend(load_network(file)[0], "cpu", fast=False))
    for each in (detector, in_float):
        found = each.detect(metal(wh=(640, 64), spots=[(30, 30)]))
        assert [each.names[class_id] for class_id in found.class_id] == ["脏点"]
        assert found.xyxy[0].tolist() == pytest.approx([25.2, 25.2, 52.1, 52.1], abs=1)
        assert found.score[0] == pytest.approx(score, abs=0.01)
    assert detector.notices == ()
