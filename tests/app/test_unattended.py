"""What keeps a station running for months: retention, backups, the journal and the watchdog."""

import logging
import os
import socket
import sqlite3
import sys
import zipfile
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from app import journal
from app.config import StorageConfig
from app.errors import StoreError
from app.inspection.assembly import Profile
from app.inspection.defect import Defect
from app.store import recorder as recorder_module
from app.store import retention
from app.store.backup import restore
from app.store.browsing import read_page
from app.store.case import add_override, add_review
from app.store.database import Database
from app.store.filter import Filter
from app.store.keeper import Keeper
from app.store.marks import Action, Review
from app.store.recorder import Recorder
from app.store.tables import ImageRow
from app.verdict import Verdict
from tests.app.test_store import PASS, REJECT, SETUP
from tests.stations import SIMULATED
from tests.waiting import until


def clock(monkeypatch, module, days):
    class Stepped(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(days)

    monkeypatch.setattr(module, "datetime", Stepped)


@pytest.fixture
def record(tmp_path, monkeypatch):
    """Records a profile with one crop of 1,000 bytes, some days ago."""
    with closing(Recorder(tmp_path)) as recorder:

        def record(grade, days_ago=0):
            clock(monkeypatch, recorder_module, -days_ago)
            key = recorder.begin("part", SETUP, {}, None, False)
            recorder.finish(key, grade, Profile(defects=[Defect("dent", 1, (0, 0, 1, 1), "top")]))
            recorder.add_evidence(key, None, [bytes(1000)], [])
            return key

        record.database = recorder.database
        yield record


def pictured(logged, tmp_path):
    crops = {r["id"]: r["defects"][0]["crop"] for r in logged() if r["defects"][0]["crop"]}
    assert set(crops.values()) == set(map(str, tmp_path.glob("evidence/*/*")))
    return list(crops)


def tidy(database, **keys):
    Keeper(database, StorageConfig(**keys), 0).close()


def test_over_its_quota_passes_go_first_and_reviewed_evidence_never(record, logged, tmp_path):
    for grade in (REJECT, PASS, PASS, REJECT, PASS, REJECT, PASS):
        record(grade)
    add_review(record.database, 2, Review(Action.CHECKED))
    add_override(record.database, 4, "qa", Verdict.PASS, "dust")
    for room, kept in ((6, [1, 2, 4, 5, 6, 7]), (4, [2, 4, 6, 7]), (0.1, [2, 4])):
        tidy(record.database, pictures_gb=room * 1e-6 + 1e-9, recent_frames=1)
        assert pictured(logged, tmp_path) == kept
    assert [r["verdict"] for r in logged()].count("reject") == 3


def test_evidence_goes_by_age_but_not_by_a_wrong_clock(record, logged, tmp_path, monkeypatch):
    keys = [record(REJECT, days_ago) for days_ago in (40, 35, 31, 29, 9000, 0)]
    add_review(record.database, 2, Review(Action.CHECKED))
    tidy(record.database, keep_days=30)
    assert pictured(logged, tmp_path) == [2, 4, 5, 6]
    shelf = retention.Shelf(record.database, ImageRow)
    clock(monkeypatch, retention, 9000)
    shelf.expire(30)
    assert pictured(logged, tmp_path) == [2, 4, 5, 6]
    assert [row.id for row in read_page(record.database, Filter())] == keys[::-1]


def test_a_backup_of_a_running_station_restores_elsewhere_and_in_place(alusight, tmp_path):
    (tmp_path / "line.toml").write_text(SIMULATED)
    recipe, config = tmp_path / "data" / "recipes" / "bar.toml", ("--config", "line.toml")
    recipe.parent.mkdir(parents=True)
    recipe.write_text("number = 1")
    with alusight.start("run", *config, "--set", "station.playback_rate=10") as station:
        try:
            for _ in range(3):
                station.stdout.readline()
            with closing(Database(tmp_path / "data")) as database:
                add_review(database, 1, Review(Action.CHECKED))
            alusight("backup", "b.zip", *config)
            assert "another station" in alusight("restore", "b.zip", *config, status=2).stderr
        finally:
            station.terminate()
            station.communicate()
    everything = alusight.json("log", *config)
    alusight("restore", "b.zip", "--data-dir", "new")
    copy = alusight.json("log", "--data-dir", "new")
    assert [r["reason"] for r in copy[:3]] == [r["reason"] for r in everything[:3]]
    assert Path(copy[0]["overview"]).is_file()
    assert copy[1]["overview"] is None
    assert (tmp_path / "new/restored-config.toml").read_text() == SIMULATED

    recipe.write_text("number = 2")
    with closing(Database(tmp_path / "data")):
        assert "close Alusight" in alusight("restore", "b.zip", *config, status=2).stderr
    alusight("restore", "b.zip", *config)
    [aside] = tmp_path.glob("data/backups/*")
    assert (recipe.read_text(), (aside / "recipes/bar.toml").read_text()) == (
        "number = 1",
        "number = 2",
    )
    assert len(alusight.json("log", *config)) == len(copy)
    assert len(alusight.json("log", "--data-dir", aside)) == len(everything)
    assert alusight.json("log", *config)[1]["overview"]


@pytest.mark.parametrize("harm", ["cut", "flipped", "foreign", "text"])
def test_a_bad_backup_is_refused_and_changes_nothing(tmp_path, harm):
    Recorder(data := tmp_path / "data").close()
    before, backup = (data / "alusight.db").read_bytes(), tmp_path / "b.zip"
    with zipfile.ZipFile(backup, "w") as archive:
        archive.writestr("other" if harm == "foreign" else "alusight.db", before)
    whole = backup.read_bytes()
    harmed = {"cut": whole[:5000], "flipped": whole[:5000] + b"!" + whole[5001:], "text": b"hello"}
    backup.write_bytes(harmed.get(harm, whole))
    with pytest.raises(StoreError, match=r"b\.zip is (not a backup|damaged)"):
        restore(backup, data, data / "recipes")
    assert (data / "alusight.db").read_bytes() == before


def test_damage_deep_in_the_database_is_refused_with_advice_and_left_untouched(tmp_path):
    Recorder(tmp_path).close()
    file = tmp_path / "alusight.db"
    with closing(sqlite3.connect(file)) as database:
        [page] = database.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = 'audit'"
        ).fetchone()
    damaged = bytearray(file.read_bytes())
    damaged[(page - 1) * 4096 : page * 4096] = b"\x55" * 4096
    file.write_bytes(damaged)
    with pytest.raises(StoreError, match=r"damaged.*alusight restore"):
        Recorder(tmp_path)
    assert file.read_bytes() == damaged


def test_the_journal_rotates_and_names_what_stopped_the_station(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "_FILE_BYTES", 1000)

    def run():
        with journal.keeping_journal(tmp_path):
            for number in range(500):
                logging.getLogger("app.test").info("line %d", number)
            raise StoreError("the cause")

    with pytest.raises(StoreError):
        run()
    sizes = [file.stat().st_size for file in tmp_path.glob("logs/*")]
    assert (len(sizes), max(sizes) <= 1000) == (6, True)
    last = (tmp_path / "logs/alusight.log").read_text().splitlines()[-1]
    assert last.endswith("Stopped: the cause")
    assert abs(datetime.fromisoformat(last[:24]) - datetime.now(UTC)) < timedelta(minutes=1)


@pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's")
@pytest.mark.parametrize("window", [False, True])
def test_the_watchdog_is_fed_only_while_the_inspection_loop_turns(alusight, tmp_path, window):
    import psutil

    (tmp_path / "line.toml").write_text(SIMULATED)
    name = f"alusight-test-{os.getpid()}"
    alusight.environment |= {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "800000"}
    alusight.environment |= {"QT_QPA_PLATFORM": "offscreen"} if window else {}

    def fed(within_s):
        systemd.settimeout(within_s)
        with suppress(TimeoutError):
            return systemd.recv(99) == b"WATCHDOG=1"

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{name}")
        with alusight.start("run", "--config", "line.toml") as station:
            try:
                until(lambda: fed(0.1) and any(tmp_path.glob("data/evidence/*/*")), 90)
                children = psutil.Process(station.pid).children()
                for child in children:
                    child.suspend()
                until(lambda: not fed(1.5))
                for child in children:
                    child.resume()
                assert fed(30)
            finally:
                station.terminate()
                station.communicate()
