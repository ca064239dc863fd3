import socket
import zipfile
from contextlib import closing

from app.inspection.recipes.book import write_taught
from app.quality.access import Access
from app.store.recorder import Recorder
from tests.app.test_recipes import taught_from
from tests.gentl_rig import MONO
from tests.pictures import bar
from tests.stations import PASSWORD

LINE = """
# The PLC's password is hunter2.
storage.data_dir = "data"
recipe.name = "bar"
acquisition.producers = ['{producer}']
line = {{ ends = "plc", position = "speed", speed_mm_s = 100 }}
plc = {{ mode = "server", port = {port}, allow = "192.0.2.1" }}
[cameras.top]
serial = "{serial}"
mm_per_px = 0.5
travel = "left"
width_px = 320
height_px = 240
"""


def set_up(folder, rig, port):
    (folder / "line.toml").write_text(LINE.format(producer=rig.producer, port=port, serial=MONO))
    write_taught(folder / "data/recipes/bar.toml", taught_from(bar()))
    (folder / "data/recipes/bar.toml").write_text("# hunter2\nnumber = 3")


def faults(findings):
    assert all(finding["fix"] for finding in findings if finding["status"] != "ok")
    return {
        finding["check"]: finding["text"] for finding in findings if finding["status"] == "fault"
    }


def test_a_sound_line_passes_every_check(rig, alusight, port, tmp_path):
    set_up(tmp_path, rig, port)
    findings = alusight.json("doctor", "--config", "line.toml", "--json")
    texts = {finding["check"]: finding["text"] for finding in findings}
    assert set(texts) >= {
        "gpu",
        "producers",
        "cameras",
        "model",
        "database",
        "disk",
        "plc",
        "display",
    }
    assert (faults(findings), texts["cameras"]) == ({}, "top: 320 × 240 Mono8")
    assert texts["speed"].endswith("so it keeps up")
    assert not (tmp_path / "data/alusight.db").exists()


def test_each_fault_is_named_with_its_fix(rig, alusight, port, tmp_path):
    set_up(tmp_path, rig, port)
    rig.set("unplugged")
    (tmp_path / "data/alusight.db").write_text("not SQLite" * 50)
    (tmp_path / "data/recipes/bar.taught.json").unlink()
    options = ["--config", "line.toml", "--json", "--set", "storage.min_free_mb=999999999"]
    with socket.create_server(("127.0.0.1", port)):
        found = faults(alusight.json("doctor", *options, "--speed-mm-s", 99_999, status=1))
    words = {
        "disk": "nothing passes",
        "database": "damaged",
        "recipe": "not taught",
        "cameras": MONO,
    }
    words |= {"plc": "in use", "speed": "does not keep up"}
    assert {check: words[check] in text for check, text in found.items()} == dict.fromkeys(
        words, True
    )
    assert (
        "gone"
        in faults(alusight.json("doctor", *options, "--set", "detector.model=gone", status=1))[
            "model"
        ]
    )
    assert list(faults(alusight.json("doctor", *options, "--set", "plc.port=x", status=1))) == [
        "config"
    ]


def test_the_support_bundle_holds_no_secret_and_a_running_station_is_left_alone(
    rig, alusight, port, tmp_path
):
    set_up(tmp_path, rig, port)
    alusight.environment["API_TOKEN"] = "hunter2"
    (tmp_path / "data/logs").mkdir()
    (tmp_path / "data/logs/alusight.log").write_text("Ready")
    with closing(Recorder(tmp_path / "data")) as station:
        Access(station.database, lambda: 60).set_password("qa", PASSWORD)
        printed = alusight("doctor", "--config", "line.toml", "--support", "s.zip").stdout
    assert printed.count("not tried, since the running station") == 2
    with zipfile.ZipFile(tmp_path / "s.zip") as bundle:
        contents = {name: bundle.read(name).decode() for name in bundle.namelist()}
    assert (contents["logs/alusight.log"], '"number": 3' in contents["recipes.json"]) == (
        "Ready",
        True,
    )
    assert not any(secret in str(contents) for secret in ("hunter2", "scrypt", PASSWORD))
