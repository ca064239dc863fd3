"""Real Harvesters and real producers, each camera in its own process."""

import os
import time
from contextlib import ExitStack, closing
from pathlib import Path

import genicam
import numpy as np
import pytest
from harvesters.util.pfnc import dict_by_names

from app.inspection.line.camera_process import CameraProcess
from camera.faults import CameraError, Reason, SettingError
from camera.settings import CameraSettings
from tests.camera.packing import FORMATS, colour_bars, pack
from tests.gentl_rig import COLOUR, MONO

VIKY = Path(genicam.__file__).with_name("viky.cti")
SMALL = {"width_px": 64, "height_px": 48, "trigger": "software", "frame_rate": 100}


@pytest.fixture
def open_camera(rig):
    with ExitStack() as stack:

        def opened(serial=MONO, producer=rig.producer, **settings):
            camera = CameraProcess([producer], serial, CameraSettings(**settings), timeout_s=1)
            return stack.enter_context(closing(camera))

        yield opened


def grab(camera, count):
    return [camera.grab(1) for _ in range(count)]


def test_frames_come_in_order_at_the_set_size_and_rate_and_stay_intact(open_camera):
    camera = open_camera(**SMALL | {"frame_rate": 50})
    exposures = grab(camera, 20)  # more than the driver has buffers
    images = [exposure.raw.decode() for exposure in exposures]
    assert [image[0, 0, 0] for image in images] == list(range(20))  # TLSimu's frame id
    assert {(e.lost, e.fault, e.raw.wh) for e in exposures} == {(0, None, (64, 48))}
    assert np.median(np.diff([exposure.at for exposure in exposures])) > 0.015
    assert (camera.read_back["Width"], camera.read_back["TriggerMode"]) == ("64", "On")


@pytest.mark.parametrize("padding", [0, 8])
def test_every_format_that_fits_the_buffer_keeps_its_colours(open_camera, rig, padding):
    camera = open_camera(COLOUR, **SMALL)
    rig.set("padx", padding)
    tried = 0
    for name in FORMATS:
        bars = colour_bars(64, 48, grey=name.startswith("Mono"))
        if len(data := pack(bars, name, padding)) <= 64 * 48 * 3:
            rig.set("frame.raw", data)
            rig.set("pixfmt", dict_by_names[name])
            decoded = camera.grab(1).raw.decode()
            assert np.array_equal(decoded[3::8, 3::8], bars[3::8, 3::8]), name
            tried += 1
    assert tried > 40


def test_a_buffer_too_short_for_its_format_is_incomplete(open_camera, rig):
    rig.set("pixfmt", dict_by_names["RGB16"])
    exposure = open_camera(**SMALL).grab(1)
    assert (exposure.raw, exposure.fault.reason) == (None, Reason.FRAME_INCOMPLETE)


def test_an_unknown_format_is_an_error(open_camera, rig):
    rig.set("pixfmt", 0x81080123)
    with pytest.raises(CameraError, match="0x81080123 is not supported"):
        open_camera(**SMALL).grab(1)


def test_incomplete_and_lost_frames_are_reported_once_each(open_camera, rig):
    rig.set("incomplete", 3)
    camera = open_camera(**SMALL)
    exposures = grab(camera, 8)
    assert [exposure.raw is None for exposure in exposures] == [n % 3 == 0 for n in range(8)]
    assert not any(exposure.lost for exposure in exposures)
    rig.clear("incomplete")
    rig.set("skipped", 2)
    assert [exposure.lost for exposure in grab(camera, 2)] == [2, 0]


def test_a_stall_shows_as_a_gap_in_the_ids(open_camera):
    camera = open_camera("0", VIKY, frame_rate=200, pixel_format="Mono8")
    time.sleep(0.5)
    assert sum(exposure.lost for exposure in grab(camera, 20)) > 20


def test_a_stall_shows_even_where_the_ids_have_no_gap(open_camera):
    camera = open_camera(width_px=64, height_px=48)
    camera.grab(1)
    time.sleep(0.5)
    exposures = grab(camera, 17)
    assert {(e.lost, e.fault.reason) for e in exposures} == {(0, Reason.FRAME_LOST)}


@pytest.mark.parametrize(
    ("cue", "message"), [("unplugged", "check its cable"), ("hung", "did not answer within")]
)
def test_an_unplugged_or_hung_camera_is_an_error_and_can_be_opened_again(
    open_camera, rig, cue, message
):
    shared_before = set(os.listdir("/dev/shm"))  # noqa: PTH208
    camera = open_camera(**SMALL)
    camera.grab(1)
    rig.set(cue)
    with pytest.raises(CameraError, match=message):
        grab(camera, 3)
    camera.close()
    assert set(os.listdir("/dev/shm")) == shared_before  # noqa: PTH208
    rig.clear(cue)
    assert open_camera(**SMALL).grab(1).raw


@pytest.mark.parametrize(
    ("keys", "kind", "message"),
    [
        ({"width_px": 641}, SettingError, "allowed: 8 to 4096 in steps of 4"),
        ({"trigger": "encoder"}, SettingError, "Encoder0 is refused; allowed: Software"),
        ({"trigger": "software"}, SettingError, "needs frame_rate"),
        ({"pixel_format": "YUV422Packed"}, SettingError, "is not supported"),
        ({"producer": Path("absent.cti")}, SettingError, "no producer file absent.cti"),
        ({"serial": "42"}, CameraError, r"serial number 42 \(found: SN_InterfaceA_0"),
    ],
)
def test_what_cannot_be_opened_says_why(open_camera, keys, kind, message):
    with pytest.raises(CameraError, match=message) as raised:
        open_camera(**keys)
    assert raised.type is kind


def test_the_command_lists_cameras_from_a_file_or_the_search_path(alusight, rig, tmp_path):
    listed = alusight.json("cameras", "--cti", rig.producer, "--json")
    assert (listed[0]["serial"], listed[0]["vendor"], listed[0]["model"], len(listed)) == (
        MONO,
        "EMVA_D",
        "TLSimuMono",
        4,
    )
    (tmp_path / "broken.cti").write_text("no library")
    alusight.environment["GENICAM_GENTL64_PATH"] = f"{tmp_path}{os.pathsep}{VIKY.parent}"
    found = alusight("cameras")
    assert (found.stdout.count("Viky"), "broken.cti" in found.stderr) == (3, True)
    assert "broken.cti" in alusight("cameras", "--cti", "broken.cti", status=2).stderr
    alusight.environment["GENICAM_GENTL64_PATH"] = ""
    assert "no GenTL producer" in alusight("cameras", status=2).stderr
