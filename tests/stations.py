"""Configurations, model files and a PLC for tests that run a whole station."""

import json
import threading
import zipfile
from contextlib import closing, contextmanager

from app.plc.simulator import Conveyor, PlcSimulator
from models.inference.loading import STARTER_MODEL

PASSWORD = "correct horse"

SIMULATED = """
# The comment at the top.
[storage]
data_dir = "data"  # beside this file

[station]
playback_rate = 40

[simulation]
width_px = 640
height_px = 480
frames_per_profile = 2
defective_share = 0.5
seed = 5
"""

TWO_CAMERAS = """
storage.data_dir = "data"
recipe.name = "bar"
line = {{ ends = "plc", position = "plc" }}
plc = {{ mode = "server", port = {port}, timeout_ms = 5000, deadline_ms = 60000 }}
acquisition.queue_frames = 200
simulation = {{ cameras = true, width_px = 640, height_px = 480, defective_share = 0.5, seed = 11 }}
cameras.top = {{ serial = "1", mm_per_px = 0.4, travel = "left", offset_mm = 200 }}
cameras.side = {{ serial = "2", mm_per_px = 0.4, travel = "left", offset_mm = 700 }}
"""


def starter_with(file, **changes):
    """The starter model with another manifest."""
    with zipfile.ZipFile(STARTER_MODEL) as source, zipfile.ZipFile(file, "w") as copy:
        for name in source.namelist():
            data = source.read(name)
            copy.writestr(
                name, json.dumps(json.loads(data) | changes) if name == "model.json" else data
            )
    return file


@contextmanager
def bars_passing(port, speed_mm_s=600):
    """Yields the results that the PLC has had. With TWO_CAMERAS, some profile is always open."""
    results, over = [], threading.Event()

    def drive():
        conveyor = Conveyor(length_mm=700, gap_mm=100, speed_mm_s=speed_mm_s)
        with closing(PlcSimulator("127.0.0.1", port, conveyor)) as plc:
            for result in plc.run(range(1, 1000), 30):
                results.append(result)
                if over.is_set():
                    return

    thread = threading.Thread(target=drive)
    thread.start()
    try:
        yield results
    finally:
        over.set()
        thread.join()
