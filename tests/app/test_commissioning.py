"""The commands that a controls engineer uses before there are cameras or a PLC."""

import json
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest

from app.plc.registers import Bits
from app.plc.simulator import Conveyor, PlcSimulator
from camera.faults import Reason
from tests.pictures import metal, save
from tests.waiting import until

TRIAL = Path(__file__).parents[2] / "docs" / "trial-line.toml"
SHORT_BARS = ("--length-mm", 700, "--gap-mm", 300, "--speed-mm-s", 1500)


@contextmanager
def started(alusight, *arguments):
    with alusight.start(*arguments) as process:
        try:
            assert process.stderr.readline()
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("ends", ["plc", "metal"])
def test_teaching_and_running_two_simulated_cameras_under_the_plc_simulator(
    alusight, tmp_path, port, ends
):
    (tmp_path / "recipes").mkdir()
    (tmp_path / "recipes" / "r.toml").write_text("")
    line = (
        "--config",
        TRIAL,
        "--data-dir",
        ".",
        "--set",
        f"plc.port={port}",
        "--set",
        f"line.ends={ends}",
        "--set=plc.deadline_ms=60000",  # a slow computer may fall behind the bars
    )
    plc = ("simulate-plc", "--port", port, *SHORT_BARS, "--json")
    with started(alusight, "recipe", "teach", "r", *line) as teaching:
        assert "ready" in teaching.stderr.readline().lower()
        [result] = alusight.json(*plc, "--profiles", 1)
        assert (result["verdict"], teaching.wait(30)) == ("uninspected", 0)
    assert list(json.loads((tmp_path / "recipes/r.taught.json").read_text())["faces"]) == [
        "top",
        "side",
    ]
    with started(alusight, "run", "--headless", "--commissioning", *line, "--set", "recipe.name=r"):
        results = alusight.json(*plc, "--profiles", 8)
    records = alusight.json("log", "--data-dir", ".")
    signalled = [(str(r["part_id"]), r["verdict"], r["reason"]) for r in results]
    assert signalled == [(r["part_id"], r["verdict"], r["code"]) for r in records]
    assert {(r["verdict"], r["source"]) for r in records} == {
        ("pass", "simulated"),
        ("reject", "simulated"),
    }


@pytest.mark.parametrize(
    ("flags", "first"), [((), ("uninspected", 32)), (("--commissioning",), ("pass", 0))]
)
def test_a_replayed_pass_reaches_the_plc_only_when_commissioning(
    alusight, tmp_path, port, flags, first
):
    for number in range(4):
        save(
            tmp_path / "frames" / f"{number}.png", metal(number, spots=[(200, 300)] * (number > 0))
        )
    keys = ("plc.mode=server", f"plc.port={port}", "plc.queue=1", "station.playback_rate=100")
    run = ("run", "--headless", "--replay", "frames", "--data-dir", ".", *flags)
    plc = PlcSimulator("127.0.0.1", port, Conveyor(1, 1, 1))
    with started(alusight, *run, *(f"--set={key}" for key in keys)) as station, closing(plc):
        results = [until(lambda: plc.scan(None)) for _ in range(4)]
        assert station.wait(10) == 0
    assert [(r.verdict, r.reason) for r in results] == [first, *[("reject", Reason.NO_RULE)] * 3]
    assert all(Bits.SIMULATED in result.bits for result in results)
    events = [[s["event"] for s in r["signals"]] for r in alusight.json("log", "--data-dir", ".")]
    assert events == [["shown", "acknowledged"]] * 4


def test_without_a_plc_the_station_opens_no_socket(alusight):
    with started(alusight, "run", "--headless", "--data-dir", ".") as station:
        assert station.stdout.readline()
        family = [process := psutil.Process(station.pid), *process.children()]
        assert [member.net_connections() for member in family] == [[]] * len(family)


def test_a_configured_camera_that_is_absent_is_a_fault_and_nothing_is_simulated(
    alusight, rig, port
):
    keys = ("simulation.cameras=false", f"acquisition.producers={rig.producer}", f"plc.port={port}")
    alusight.environment["FAULTCAM_DIR"] = str(rig.folder)
    run = (
        "run",
        "--headless",
        "--config",
        TRIAL,
        "--data-dir",
        ".",
        *(f"--set={key}" for key in keys),
    )
    with started(alusight, *run) as station:
        assert any("camera top: no camera has the serial" in line for line in station.stderr)
        failed = alusight("simulate-plc", "--port", port, "--patience-s", 0.5, status=2)
    assert "not ready: fault 20, camera" in failed.stderr
    assert alusight.json("log", "--data-dir", ".") == []
