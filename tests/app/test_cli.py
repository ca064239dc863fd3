"""The commands, run as processes with the starter model."""

import signal
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from app.store.case import add_review, read_case
from app.store.database import Database
from app.store.marks import Action, Review
from camera.images import read_image
from camera.simulation.line import SimulatedLine
from tests.pictures import metal, save

SMALL_LINE = ("--set", "simulation.width_px=1280", "--set", "simulation.height_px=960")


@pytest.fixture
def frames(tmp_path):
    folder = tmp_path / "图像 é"
    save(folder / "1 clean.BMP", metal(1))
    whole = save(folder / "4 脏点.JPG", metal(2, spots=[(200, 300)])).read_bytes()
    (folder / "2 cut.jpg").write_bytes(whole[: len(whole) // 2])
    (folder / "3 empty.png").touch()
    return folder


def test_inspect_reports_every_file_and_fails_only_for_uninspected_ones(alusight, frames):
    records = alusight.json("inspect", frames, "absent.png", "--json", status=1)
    verdicts = [record["verdict"] for record in records]
    assert verdicts == ["pass", "uninspected", "uninspected", "reject", "uninspected"]
    assert [("error" in record) for record in records] == [v == "uninspected" for v in verdicts]
    [defect] = records[3]["defects"]
    assert (defect["class"], defect["xyxy"]) == (
        "dirt_spot",
        pytest.approx([188, 288, 212, 312], abs=6),
    )
    assert alusight("inspect", records[3]["image"]).stdout.startswith("reject")
    assert alusight("inspect", records[3]["image"], "--min-score", 0.999).stdout.startswith("pass")


def test_inspect_saves_marked_copies_without_overwriting_originals(alusight, tmp_path):
    original = save(tmp_path / "a.jpg", metal(spots=[(200, 300)]))
    before = original.read_bytes()
    alusight("inspect", original, "--save", tmp_path)
    marked = read_image(tmp_path / "a-2.jpg").astype(int)
    assert original.read_bytes() == before
    assert (marked[270:330, 170:230, 2] - marked[270:330, 170:230, 0]).max() > 60


def test_replay_then_log(alusight, frames, tmp_path):
    ran = alusight("run", "--replay", frames, "--data-dir", "data?#")
    assert "Running headless: there is no display" in ran.stderr or sys.platform != "linux"
    assert "Device: " in ran.stderr
    records = alusight.json("log", "--data-dir", "data?#")
    assert [(record["part_id"], record["verdict"]) for record in records] == [
        ("1 clean.BMP", "pass"),
        ("2 cut.jpg", "uninspected"),
        ("3 empty.png", "uninspected"),
        ("4 脏点.JPG", "reject"),
    ]
    alusight(
        "log",
        "--data-dir",
        "data?#",
        "--verdict",
        "reject",
        "--since",
        "2020-01-01",
        "--out",
        "a.csv",
    )
    assert len((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()) == 2


def test_the_window_inspects_the_simulated_line_by_default(alusight):
    alusight.environment["QT_QPA_PLATFORM"] = "offscreen"
    fast = ("--set", "station.playback_rate=50")
    ran = alusight("run", "--profiles", 8, "--data-dir", "data", *SMALL_LINE, *fast)
    assert "headless" not in ran.stderr
    records = alusight.json("log", "--data-dir", "data")
    truth = [bool(SimulatedLine(frame_wh=(1280, 960)).profile(n).defects) for n in range(1, 9)]
    assert set(truth) == {True, False}
    assert [record["verdict"] for record in records] == [
        "reject" if bad else "pass" for bad in truth
    ]
    assert {(record["source"], record["frames"]) for record in records} == {("simulated", 3)}


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stop_in_mid_profile_passes_nothing_and_leaves_no_process(alusight, tmp_path, name):
    endless = (
        "--set",
        "simulation.frames_per_profile=400",
        "--set",
        "simulation.defective_share=0",
    )
    with alusight.start("run", "--headless", "--data-dir", ".", *SMALL_LINE, *endless) as station:
        try:
            assert "Source: simulated" in station.stderr.readline()
            while not alusight.json("log", "--data-dir", "."):
                time.sleep(0.1)
            children = psutil.Process(station.pid).children()
            station.send_signal(signal.Signals[name])
            station.communicate(timeout=60)  # returns once the children have closed the pipes too
        finally:
            station.kill()
    alive = psutil.wait_procs(children, timeout=1)[1]
    assert children
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert station.returncode == (-signal.SIGKILL if name == "SIGKILL" else 0)
    assert [record["verdict"] for record in alusight.json("log", "--data-dir", ".")] == [
        "uninspected"
    ]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("run --headless --data-dir . --set detector.model=notes.txt", "notes.txt"),
        ("run --headless --set detector.colour=red", "detector.colour"),
        ("run --headless --config notes.txt", "notes.txt"),
        ("run --headless --replay absent", "absent"),
        ("run --headless --data-dir notes.txt", "notes.txt"),
        ("inspect a.png --model notes.txt", "notes.txt"),
        ("log --data-dir absent", "absent"),
        ("evaluate notes.txt absent", "absent"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(alusight, tmp_path, arguments, named):
    (tmp_path / "notes.txt").write_text("some notes")
    failed = alusight(*arguments.split(), status=2)
    [line] = failed.stderr.splitlines()
    assert (named in line, failed.stdout) == (True, "")


def test_real_frames_end_to_end(alusight, real_data):
    val = real_data / "profiles" / "images" / "val"
    alusight("run", "--headless", "--replay", val, "--profiles", 37, "--data-dir", "data")
    verdicts = [record["verdict"] for record in alusight.json("log", "--data-dir", "data")]
    assert (len(verdicts), verdicts.count("uninspected")) == (37, 0)
    assert verdicts.count("reject") >= 0.8 * 37


def test_reports_and_data_sets_from_the_command_line(alusight, tmp_path):
    small = ["--set", "simulation.width_px=640", "--set", "simulation.height_px=480"]
    alusight("run", "--headless", "--data-dir", "d", "--profiles", 6, *small)
    simulated = ["--data-dir", "d", "--source", "simulated"]

    def printed(*options):
        alusight("report", "--out", "r.pdf", *options)
        return subprocess.check_output(["pdftotext", tmp_path / "r.pdf", "-"], encoding="utf-8")

    passed = len(alusight.json("log", "--data-dir", "d", "--verdict", "pass"))
    assert f"Passed {passed}," in printed(*simulated, "--since", "2020-01-01")
    assert "Passed 0," in printed("--data-dir", "d")
    assert "SIM-0-2" in printed("--data-dir", "d", "--id", 2, "--language", "zh")
    assert (
        "no record" in alusight("report", "--out", "x.pdf", *simulated, "--id", 9, status=2).stderr
    )
    assert (
        "no reviewed frame"
        in alusight("dataset", "export", "--out", "set", *simulated, status=2).stderr
    )
    with closing(Database(tmp_path / "d")) as database:
        case = read_case(database, alusight.json("log", *simulated, "--verdict", "pass")[0]["id"])
        add_review(database, case.record["id"], Review(Action.CHECKED, case.frames[0].id))
    assert (
        "1 frames, 1 of them clean"
        in alusight("dataset", "export", "--out", "set", *simulated).stderr
    )
    assert (
        "not an empty" in alusight("dataset", "export", "--out", "set", *simulated, status=2).stderr
    )
