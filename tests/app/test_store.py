import csv
import io
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import openpyxl
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from app.errors import StoreError
from app.inspection.assembly import Profile
from app.inspection.defect import Defect
from app.inspection.detector_process import DetectorInfo
from app.inspection.recipes.recipe import Recipe
from app.inspection.setup import Setup
from app.plc.link import Backlog, Signal
from app.store import export
from app.store.database import Database
from app.store.recorder import Recorder
from app.store.tables import Base
from app.verdict import Grade, Verdict
from camera.faults import Reason
from camera.frame import Layout

PART_IDS = ["=1+1", "../脏点", "{=A1}", "http://x/'; DROP TABLE profile"]


SETUP = Setup(
    Recipe(),
    DetectorInfo("model", "CPU", {"@dent": 0.5}, ["@dent"], ()),
    Layout("replay", {"top": 1}),
)
PASS, REJECT = Grade(Verdict.PASS, "fine"), Grade(Verdict.REJECT, "dent", Reason.DEFECT, 1, 1)


@pytest.fixture
def filled(tmp_path):
    """A reject, two passes, and a profile that never got its verdict."""
    with closing(Recorder(tmp_path)) as recorder:
        for number, part_id in enumerate(PART_IDS):
            record_id = recorder.begin(part_id, SETUP, {}, 10 + number, False)
            defects = [Defect("@dent", 0.9, (1, 2, 3, 4), "top")] * (number == 0)
            if number < 3:
                recorder.finish(record_id, REJECT if defects else PASS, Profile(defects=defects))
                traces = [Defect("@dent", 0.2, (5, 6, 7, 8), "top")]
                recorder.add_evidence(record_id, None, [b"jpeg"] * len(defects), traces)
    return tmp_path


def test_a_database_of_schema_1_opens_whole(tmp_path, logged):
    with closing(sqlite3.connect(tmp_path / "alusight.db")) as database:
        database.executescript((Path(__file__).parent / "stored" / "schema_1.sql").read_text())
    with closing(Recorder(tmp_path)) as recorder:
        assert recorder.begin("new", SETUP, {}, None, False) == 4
        assert recorder.backlog(9) == Backlog(0, [])
    records = logged()[:3]
    assert [(r["verdict"], len(r["defects"]), len(r["traces"])) for r in records] == [
        *[("pass", 0, 1)] * 2,
        ("reject", 2, 1),
    ]
    evidence = tmp_path / "evidence" / "2027-01-02"
    assert records[2]["overview"] == str(evidence / "3-overview.jpg")
    assert [(d["xyxy"], d["crop"], d["along_mm"]) for d in records[2]["defects"]] == [
        ([495.4, 119.6, 509.6, 133.5], str(evidence / "3-1.jpg"), None),
        ([64.5, 0, 251.5, 65.4], str(evidence / "3-2.jpg"), None),
    ]
    export.write_xlsx(records, io.BytesIO())


def test_what_was_not_acknowledged_is_still_owed_after_a_restart(filled, logged):
    events = [(1, "shown", 7), (1, "acknowledged", 7), (2, "shown", 8)]
    with closing(Recorder(filled)) as recorder:
        now = datetime.now(UTC)
        recorder.add_signals([Signal(id, now, what, n, Verdict.PASS, 0) for id, what, n in events])
        backlog = recorder.backlog(9)
    assert backlog.last_number == 8
    owed = [(notice.part_id, notice.grade.verdict) for notice in backlog.unacknowledged]
    assert owed == [(11, "pass"), (12, "pass"), (13, "uninspected")]
    assert [signal["event"] for signal in logged()[0]["signals"]] == ["shown", "acknowledged"]


def test_a_recipe_gets_a_new_version_when_it_changes_and_its_old_one_when_it_returns(
    tmp_path, logged
):
    with closing(Recorder(tmp_path)) as recorder:
        for name, text in ("a1", "a2", "b2", "a1"):
            recorder.begin("", replace(SETUP, recipe=Recipe(name, text=text)), {}, None, False)
    assert [record["recipe_version"] for record in logged()] == [1, 2, 1, 1]


def test_migrations_build_the_tables_that_the_code_expects_and_commits_are_durable(tmp_path):
    with Database(tmp_path).reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
        pragmas = [
            connection.exec_driver_sql(f"PRAGMA {p}").scalar()
            for p in ("journal_mode", "synchronous")
        ]
    assert pragmas == ["wal", 2]


def test_records_cannot_be_edited(filled):
    with closing(sqlite3.connect(filled / "alusight.db")) as database:
        with pytest.raises(sqlite3.IntegrityError, match="never edited"):
            database.execute("UPDATE verdict SET verdict = 'pass'")
        guarded = database.execute("SELECT tbl_name FROM sqlite_master WHERE type = 'trigger'")
        assert {table for (table,) in guarded} == set(Base.metadata.tables) - {"digest"}


def test_an_interrupted_profile_is_uninspected_before_and_after_a_restart(filled, logged):
    assert (logged()[-1]["verdict"], logged()[-1]["ended_at"]) == ("uninspected", None)
    Recorder(filled).close()
    assert "station stopped" in logged(verdict="uninspected")[0]["reason"]


def test_one_station_owns_a_data_folder(tmp_path):
    with closing(Recorder(tmp_path)), pytest.raises(StoreError, match="another station"):
        Recorder(tmp_path)


def test_a_newer_database_is_refused(filled):
    with closing(sqlite3.connect(filled / "alusight.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(StoreError, match="newer Alusight"):
        Database(filled)


def test_a_damaged_database_is_refused_and_left_alone(tmp_path):
    (tmp_path / "alusight.db").write_text("not SQLite" * 50)
    with pytest.raises(StoreError, match=r"alusight\.db: file is not a database"):
        Database(tmp_path)
    assert (tmp_path / "alusight.db").read_text() == "not SQLite" * 50


@pytest.mark.usefixtures("filled")
def test_filters(logged):
    soon = (datetime.now(UTC) + timedelta(minutes=5)).astimezone(timezone(timedelta(hours=-8)))
    for wanted, ids in [
        ({}, [1, 2, 3, 4]),
        ({"verdict": "pass"}, [2, 3]),
        ({"verdict": "uninspected"}, [4]),
        ({"class_name": "@dent"}, [1]),
        ({"part_id": PART_IDS[3]}, [4]),
        ({"source": "simulated"}, []),
        ({"since": soon}, []),
        ({"until": soon}, [1, 2, 3, 4]),
    ]:
        assert [record["id"] for record in logged(**wanted)] == ids, wanted


@pytest.mark.usefixtures("filled")
def test_text_stays_text_in_csv_and_xlsx(logged):
    table, workbook = io.BytesIO(), io.BytesIO()
    export.write_csv(logged(), table, for_excel=True)
    rows = list(csv.DictReader(io.StringIO(table.getvalue().decode("utf-8-sig"))))
    assert [row["part_id"] for row in rows] == ["'=1+1", *PART_IDS[1:]]
    assert (rows[0]["defects"], rows[0]["classes"]) == ("1", "'@dent (1)")
    export.write_xlsx(logged(), workbook)
    profiles, defects = openpyxl.load_workbook(workbook).worksheets
    cells = [(cell.value, cell.data_type, cell.hyperlink) for cell in profiles["B"][1:]]
    assert cells == [(part_id, "s", None) for part_id in PART_IDS]
    assert list(defects.values)[1][:8] == (1, "=1+1", "@dent", 0.9, 1, 2, 3, 4)
