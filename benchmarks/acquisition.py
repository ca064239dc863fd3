"""Acquisition alone: 2560×1920 frames from TLSimu, through the camera process, decoded to BGR.

Exits with 1 unless it holds 60 frames/s with no loss.
"""

import argparse
import queue
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from app.config import AcquisitionConfig
from app.inspection.line.camera_process import CameraProcess
from app.inspection.line.feed import Feed, Report
from camera.exposure import Exposure
from camera.settings import CameraSettings
from tests import gentl_rig

TARGET_RATE = 60


def holds_the_rate(producer: Path, serial: str, settings: CameraSettings, seconds: float) -> bool:
    reports: queue.SimpleQueue[Report] = queue.SimpleQueue()
    limits = AcquisitionConfig()
    open_camera = partial(CameraProcess, [producer], serial, timeout_s=limits.timeout_s)
    times, faults = [], 0
    with closing(Feed(open_camera, settings, reports.put, 0, limits.queue_frames)) as feed:
        if error := feed.first_error():
            raise error
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            if isinstance(report := reports.get(), Exposure):
                faults += report.fault is not None
                if report.raw:
                    report.raw.decode()
                    times.append(time.monotonic())
        health = feed.health
    rate = round((len(times) - 1) / (times[-1] - times[0]), 1)
    print(
        f"{settings.trigger}: {len(times)} frames at {rate} a second; "
        f"{health.lost} lost, {health.incomplete} incomplete, {faults} with a fault"
    )
    return rate >= TARGET_RATE and not (health.lost or faults)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    seconds = parser.parse_args().seconds
    tlsimu = gentl_rig.build().parent / "genicam" / "TLSimu.cti"
    free = CameraSettings(width_px=2560, height_px=1920, pixel_format="Mono8")
    triggered = free.changed_by(CameraSettings(trigger="software", frame_rate=TARGET_RATE))
    held = [holds_the_rate(tlsimu, gentl_rig.MONO, way, seconds) for way in (triggered, free)]
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
