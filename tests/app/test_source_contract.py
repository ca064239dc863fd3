"""What the station may expect of every source."""

import itertools
import threading
import time
from contextlib import ExitStack

import numpy as np
import pytest

from app.config import load_config
from app.inspection.coverage import Coverage
from app.inspection.recipes.recipe import Recipe
from app.inspection.supply import Supply
from app.plc.inputs import PlcWrite
from camera.frame import Begin, End, Frame, Status
from tests.gentl_rig import COLOUR, MONO
from tests.pictures import metal, save

SMALL = ["simulation.width_px=320", "simulation.height_px=240"]


def cameras(*keys):
    common = ["mm_per_px=0.5", "travel=left", *keys]
    faces = {"top": MONO, "side": COLOUR}
    return [f"cameras.{f}.{key}" for f, s in faces.items() for key in (f"serial={s}", *common)]


def replay(request, folder):
    for number in range(6):
        save(folder / f"{number}.png", metal(number, (320, 240)))
    return "replay", [f"replay.path={folder}", "replay.frames_per_profile=2"]


def simulated_line(request, folder):
    return "simulated", SMALL


def simulated_cameras(request, folder):
    line = ["line.ends=plc", "line.position=plc", "plc.mode=server", "simulation.cameras=true"]
    return "simulated", [*SMALL, *cameras(), *line, "cameras.side.offset_mm=300"]


def genicam_cameras(request, folder):
    settings = cameras("width_px=320", "height_px=240", "trigger=software", "frame_rate=30")
    line = ["line.ends=plc", "line.position=speed", "line.speed_mm_s=500", "plc.mode=server"]
    producer = request.getfixturevalue("rig").producer
    return "camera", [*settings, *line, f"acquisition.producers={producer}"]


def drive(supply, stopping):
    started = time.monotonic()
    while not stopping.wait(0.005):
        now = time.monotonic()
        part_id, mm = divmod(1000 * (now - started), 500)
        supply.listen(PlcWrite(now, mm > 250, int(part_id) + 1, 0, 1000 * (now - started)))


@pytest.fixture(params=[replay, simulated_line, simulated_cameras, genicam_cameras])
def source(request, tmp_path):
    kind, overrides = request.param(request, tmp_path)
    supply, stopping = Supply(load_config(None, overrides)), threading.Event()
    assert supply.source.layout.kind == kind
    with supply.running(Recipe()), ExitStack() as stack:
        plc = threading.Thread(target=drive, args=(supply, stopping))
        plc.start()
        stack.callback(plc.join)
        stack.callback(stopping.set)
        yield supply.source


def test_three_profiles_begin_are_covered_on_every_face_and_end_in_order(source):
    layout, begun, ended, frames, statuses = source.layout, {}, [], [], 0
    for event in source.events():
        match event:
            case Begin():
                assert event.profile > max(begun, default=-1)
                begun[event.profile] = event.part_id
            case Frame():
                assert event.profile in begun.keys() - {end.profile for end in ended}
                assert (event.fault, event.image.shape) == (None, (240, 320, 3))
                assert (event.image.dtype, event.image.flags.c_contiguous) == (np.uint8, True)
                frames.append((event, event.image.copy()))
            case Status():
                statuses += 1
            case End():
                ended.append(event)
                if len(ended) == 3:
                    break
    assert [end.profile for end in ended] == list(begun)[:3]
    assert len(set(begun.values())) == len(begun)
    assert all(np.array_equal(frame.image, as_delivered) for frame, as_delivered in frames)
    assert bool(statuses) == layout.live
    for end, (face, mm_per_px) in itertools.product(ended, layout.mm_per_px.items()):
        offsets = [f.offset_px for f, _ in frames if (f.profile, f.face) == (end.profile, face)]
        assert offsets == sorted(set(offsets))
        coverage = Coverage(layout.jitter_mm)
        for offset in offsets:
            coverage.add(offset * mm_per_px, (offset + 320) * mm_per_px)
        assert (coverage.gap(end), end.faults, end.length_mm > 0) == (None, (), True)
