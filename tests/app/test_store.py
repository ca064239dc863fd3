import csv
import io
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone

import openpyxl
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from app.errors import StoreError
from app.inspection.assembly import Profile
from app.inspection.grading import Defect, grade
from app.store import export
from app.store.database import open_database
from app.store.recorder import Recorder
from app.store.tables import Base

PART_IDS = ["=1+1", "../脏点", "{=A1}", "http://x/'; DROP TABLE profile"]


@pytest.fixture
def filled(tmp_path):
    """A reject, two passes, and a profile that never got its verdict."""
    with closing(Recorder(tmp_path)) as recorder:
        for number, part_id in enumerate(PART_IDS):
            record_id = recorder.begin(part_id, "replay", "model", "CPU", {"@dent": 0.5})
            defects = [Defect("@dent", 0.9, (1, 2, 3, 4), b"jpeg")] * (number == 0)
            traces = [Defect("@dent", 0.2, (5, 6, 7, 8))]
            if number < 3:
                recorder.finish(
                    record_id, grade(defects, []), Profile(1, (9, 9), defects, traces, [], None)
                )
    return tmp_path


def test_migrations_build_the_tables_that_the_code_expects_and_commits_are_durable(tmp_path):
    with open_database(tmp_path).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
        pragmas = [
            connection.exec_driver_sql(f"PRAGMA {p}").scalar()
            for p in ("journal_mode", "synchronous")
        ]
    assert pragmas == ["wal", 2]


def test_records_cannot_be_edited(filled):
    database = sqlite3.connect(filled / "alusight.db")
    with closing(database), pytest.raises(sqlite3.IntegrityError, match="never edited"):
        database.execute("UPDATE verdict SET verdict = 'pass'")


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
        open_database(filled)


def test_a_damaged_database_is_refused_and_left_alone(tmp_path):
    (tmp_path / "alusight.db").write_text("not SQLite" * 50)
    with pytest.raises(StoreError, match=r"alusight\.db: file is not a database"):
        open_database(tmp_path)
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
