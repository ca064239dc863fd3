"""A whole station under a PLC: Harvesters, a GenTL producer, SQLite and a Modbus socket."""

import multiprocessing
import shutil
import socket
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

import psutil
import pytest

from app.config import load_config
from app.inspection.recipes.book import write_taught
from app.inspection.wiring import open_station
from app.plc.registers import Bits, Control
from app.plc.simulator import Conveyor, PlcSimulator
from app.store.filter import Filter
from app.store.log import read_log
from camera.faults import Reason
from tests.app.scripted import cued, load_scripted
from tests.app.test_recipes import taught_from
from tests.gentl_rig import MONO, Rig
from tests.pictures import bar, blurred
from tests.waiting import until

CONVEYOR = Conveyor(length_mm=300, gap_mm=120, speed_mm_s=600)
CONFIG = """
detector.timeout_s = 1
storage.data_dir = "."
recipe.name = "taught"
acquisition = {{ producers = ['{producer}'], queue_frames = 8, timeout_s = 1 }}
line = {{ ends = "plc", position = "plc" }}
plc = {{ mode = "server", port = {port}, timeout_ms = 700, queue = 3 }}

[cameras.top]
serial = "{serial}"
mm_per_px = 0.5
travel = "left"
width_px = 320
height_px = 240
trigger = "software"
frame_rate = 30
"""


class Plant:
    """The camera always shows a good bar, until it is told to show something else."""

    def __init__(self, folder, producer):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
        self.folder, self.rig, self.part_id = folder, Rig(producer, folder), 0
        self.config = folder / "line.toml"
        self.config.write_text(CONFIG.format(producer=producer, port=self.port, serial=MONO))
        (folder / "recipes").mkdir()
        smaller = "[faces.top.camera]\nheight_px = 200"
        for number, (name, text) in enumerate([("taught", ""), ("new", ""), ("small", smaller)], 1):
            (folder / "recipes" / f"{name}.toml").write_text(f"number = {number}\n{text}")
        write_taught(folder / "recipes" / "taught.toml", taught_from(bar()))
        write_taught(folder / "recipes" / "small.toml", taught_from(bar()[:200]))
        self.rig.set("noisy")
        self.show(bar())
        self.plc = PlcSimulator("127.0.0.1", self.port, CONVEYOR)

    def show(self, image):
        self.rig.set("frame.raw", image[..., 0].tobytes())

    def run_part(self, trouble=lambda: None):
        """Its result. `trouble` strikes in mid-profile."""
        plc, self.part_id = self.plc, self.part_id + 1
        results = [*plc.move(CONVEYOR.gap_mm), *plc.sense(self.part_id), *plc.move(100)]
        trouble()
        results += [*plc.move(200), *plc.sense(None)]
        [result] = results or [until(lambda: plc.scan(float("inf")))]
        assert result.part_id == self.part_id
        return result

    def idle(self, seconds):
        until_at = time.monotonic() + seconds
        while time.monotonic() < until_at:
            assert self.plc.scan(None) is None

    def recover(self):
        """Waits for ready, clears the fault, and sees a good part pass."""
        self.idle(0.1)
        assert not list(self.plc.wait_until_ready(20))
        self.plc.outputs = replace(self.plc.outputs, control=Control.CLEAR_FAULT)
        result = self.run_part()
        assert (result.verdict, result.reason, result.fault) == ("pass", 0, 0)

    def record(self):
        with read_log(self.folder, Filter(part_id=str(self.part_id))) as records:
            return next(records)


@pytest.fixture(scope="module")
def plant(producer, tmp_path_factory):
    """One station lives through every fault in this file."""
    plant = Plant(tmp_path_factory.mktemp("plant"), producer)
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setenv("FAULTCAM_DIR", str(plant.folder))
        plant.station = stack.enter_context(
            open_station(load_config(plant.config), load=load_scripted)
        )
        thread = threading.Thread(target=plant.station.run)
        thread.start()
        stack.callback(thread.join)
        stack.callback(plant.station.stop)
        stack.enter_context(closing(plant.plc))
        plant.recover()
        yield plant


def cue(name, value=1):
    @contextmanager
    def trouble(plant):
        yield lambda: plant.rig.set(name, value)
        plant.rig.clear(name)

    return trouble


def showing(image):
    @contextmanager
    def trouble(plant):
        yield lambda: plant.show(image)
        plant.show(bar())

    return trouble


@contextmanager
def dropped_frame(plant):
    yield lambda: plant.rig.set("skipped", plant.part_id)


@contextmanager
def frozen_image(plant):
    yield lambda: plant.rig.clear("noisy")
    plant.rig.set("noisy")


@contextmanager
def killed_camera(plant):
    [driver] = (child for child in multiprocessing.active_children() if "camera" in child.name)
    yield driver.kill


@contextmanager
def fast_line(plant):
    def race():
        plant.plc.conveyor = replace(CONVEYOR, speed_mm_s=7000)
        assert not list(plant.plc.move(1000))

    yield race
    plant.plc.conveyor = CONVEYOR


@contextmanager
def slow_detector(plant):
    def fall_behind():
        plant.show(cued(bar(), "slow"))
        assert not list(plant.plc.move(1500))
        plant.show(bar())

    yield fall_behind


@contextmanager
def full_disk(plant):
    usage = shutil.disk_usage(plant.folder)._replace(free=1000)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda path: usage)
        yield lambda: None


@contextmanager
def silent_plc(plant):
    yield lambda: time.sleep(1)


@pytest.mark.parametrize(
    ("trouble", "reason", "words"),
    [
        pytest.param(dropped_frame, Reason.FRAME_LOST, "lost", id="dropped frame"),
        pytest.param(cue("incomplete", 5), Reason.FRAME_INCOMPLETE, "incomplete", id="incomplete"),
        pytest.param(cue("unplugged"), Reason.CAMERA, "check its cable", id="unplug"),
        pytest.param(killed_camera, Reason.CAMERA, "process died", id="killed camera process"),
        pytest.param(cue("hung"), Reason.CAMERA, "did not answer", id="hung driver"),
        pytest.param(showing(bar() // 12), Reason.DARK, "check the light", id="light failure"),
        pytest.param(showing(blurred(bar())), Reason.BLURRED, "focus", id="blurred lens"),
        pytest.param(showing(bar(rows=(0, 0))), Reason.UNLIKE_TAUGHT, "empty", id="empty belt"),
        pytest.param(frozen_image, Reason.FROZEN, "frozen", id="frozen image"),
        pytest.param(fast_line, Reason.GAP, "too fast", id="line too fast"),
        pytest.param(showing(cued(bar(), "raise")), Reason.DETECTOR, "memory", id="exception"),
        pytest.param(
            showing(cued(bar(), "hang")), Reason.DETECTOR, "within 1 s", id="hung detector"
        ),
        pytest.param(slow_detector, Reason.QUEUE_FULL, "not keeping up", id="full queue"),
        pytest.param(full_disk, Reason.STORE, "the disk is full", id="full disk"),
        pytest.param(silent_plc, Reason.PLC_SILENT, "heartbeat", id="silent PLC"),
    ],
)
def test_the_profile_does_not_pass_the_reason_is_reported_and_the_station_recovers(
    plant, trouble, reason, words
):
    with trouble(plant) as strike:
        result = plant.run_part(strike)
    record = plant.record()
    assert (result.verdict, result.reason) == ("uninspected", reason), record["reason"]
    assert (record["verdict"], record["code"], words in record["reason"]) == (
        "uninspected",
        reason,
        True,
    )
    plant.recover()


def test_a_defect_rejects_and_the_record_names_what_it_was_inspected_with(plant):
    with showing(cued(bar(), "defect"))(plant) as strike:
        result = plant.run_part(strike)
    assert (result.verdict, result.worst_class, Bits.SIMULATED in result.bits) == (
        "reject",
        1,
        False,
    )
    record = until(lambda: len((record := plant.record())["signals"]) == 2 and record)
    named = [record[key] for key in ("source", "coverage", "recipe", "recipe_version", "length_mm")]
    assert named == ["camera", "measured", "taught", 1, 300]
    assert record["calibration"]["faces"]["top"]["settings"]["Width"] == "320"
    assert record["calibration"]["cameras"]["top"]["serial"] == MONO
    assert result.defect_count == len(record["defects"])


def test_an_unplugged_camera_alarms_while_no_profile_passes(plant):
    with cue("unplugged")(plant) as strike:
        strike()
        until(lambda: plant.idle(0.05) or plant.plc.station.fault == Reason.CAMERA)
        assert Bits.READY not in plant.plc.station.bits
        assert plant.station.state.faults[0].text.startswith("camera top: ")
        assert plant.run_part().reason == Reason.CAMERA
    plant.recover()


def test_a_hung_detector_stops_the_heartbeat(plant):
    beats = []

    def hang():
        plant.show(cued(bar(), "hang"))
        assert not list(plant.plc.move(200))
        for _ in range(2):
            beats.append(plant.plc.station.heartbeat)
            plant.idle(0.2)
        plant.show(bar())

    plant.run_part(hang)
    plant.recover()
    assert beats[0] == beats[1] != plant.plc.station.heartbeat


def test_the_plc_chooses_recipes_and_only_a_taught_and_active_one_passes(plant):
    def ask_for(number):
        plant.plc.outputs = replace(plant.plc.outputs, recipe=number)
        plant.idle(0.3)

    ask_for(9)
    assert (plant.plc.station.fault, plant.plc.station.recipe) == (Reason.RECIPE, 1)
    assert plant.run_part().reason == Reason.RECIPE
    ask_for(2)
    assert (plant.plc.station.fault, plant.plc.station.recipe) == (Reason.UNTAUGHT, 2)
    assert plant.run_part().reason == Reason.UNTAUGHT
    for number, height in [(3, "200"), (1, "240")]:
        ask_for(number)
        plant.recover()
        assert plant.record()["calibration"]["faces"]["top"]["settings"]["Height"] == height


def test_a_restart_in_mid_profile_passes_nothing_and_the_numbers_go_on(
    alusight, producer, tmp_path
):
    plant = Plant(tmp_path, producer)
    alusight.environment["FAULTCAM_DIR"] = str(tmp_path)

    @contextmanager
    def station():
        lenient = ("--set", "detector.min_score=0.99", "--set", "detector.timeout_s=30")
        with alusight.start("run", "--headless", "--config", plant.config, *lenient) as process:
            try:
                assert "Source: camera" in process.stderr.readline()
                yield psutil.Process(process.pid)
            finally:
                process.kill()
                plant.plc.close()

    plc = plant.plc
    with station() as process:
        plant.recover()
        assert not [*plc.move(120), *plc.sense(77), *plc.move(150)]
        ports = {
            (c.laddr.port, c.status)
            for c in process.net_connections()
            if c.laddr.port != plant.port
        }
        assert not ports
    with station():
        results = [*plc.move(150), *plc.sense(None), *plc.move(300)]
        assert [(r.number, r.part_id, r.verdict, r.reason) for r in results] == [
            (number, 77, "uninspected", Reason.CUT_SHORT) for number in (2, 3)
        ]
        plant.recover()
    reasons = [record["reason"] for record in alusight.json("log", "--data-dir", ".")]
    assert ("station stopped" in reasons[1], "already passing" in reasons[2]) == (True, True)


def test_a_camera_that_refuses_a_value_stops_the_start(alusight, rig, tmp_path):
    plant = Plant(tmp_path, rig.producer)
    failed = alusight(
        "run", "--headless", "--config", plant.config, "--set", "cameras.top.width_px=9", status=2
    )
    assert (
        failed.stderr
        == "alusight: cameras.top: Width = 9 is refused; allowed: 8 to 4096 in steps of 4\n"
    )
