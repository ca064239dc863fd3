"""A small, fast line for the endurance runs: TLSimu under its fault layer, and a PLC (Linux)."""

import contextlib
import os
import socket
import sqlite3
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2

from app.errors import PlcError
from app.inspection.recipes.book import write_taught
from app.inspection.recipes.recipe import Recipe
from app.inspection.recipes.teaching import learn
from app.plc.registers import StationBlock
from app.plc.simulator import Conveyor, PlcSimulator
from app.store.copying import check_database
from app.store.database import FILE_NAME
from camera.frame import Begin, End, Frame, Layout
from models import load_detector
from tests import gentl_rig, pictures

_CONVEYOR = Conveyor(length_mm=110, gap_mm=50, speed_mm_s=1200)
_CONFIG = """
storage = {{ data_dir = ".", frames_gb = 0.1, pictures_gb = 0.1, recent_frames = 300 }}
alarms.low_disk_mb = 200
window.idle_logout_min = 1440
recipe.name = "bar"
detector.timeout_s = 5
acquisition = {{ producers = ['{producer}'], timeout_s = 2 }}
line = {{ ends = "plc", position = "plc" }}
plc = {{ mode = "server", port = {port} }}

[cameras.top]
serial = "{serial}"
mm_per_px = 1.5
travel = "left"
width_px = 320
height_px = 240
trigger = "software"
frame_rate = 3.6
"""


class Plant:
    """The camera shows good metal, or metal with a spot on every part, as it is told."""

    def __init__(self, folder: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
        self.folder, self.config = folder, folder / "line.toml"
        (folder / "rig").mkdir(parents=True)
        os.environ["FAULTCAM_DIR"] = str(folder / "rig")
        self.rig = gentl_rig.Rig(gentl_rig.build(), folder / "rig")
        keys = {"producer": self.rig.producer, "port": self.port, "serial": gentl_rig.MONO}
        self.config.write_text(_CONFIG.format(**keys))
        good = pictures.bar(rows=(40, 200))
        self._pictures = _, spotted = good, good.copy()
        for x in range(30, 320, 65):
            cv2.circle(spotted, (x, 140), 9, (70, 70, 70), cv2.FILLED, cv2.LINE_AA)
        detector = load_detector()
        if len(detector.detect(good)) or len(detector.detect(spotted)) < 5:
            raise SystemExit("the starter model does not tell this line's two pictures apart")
        events = [Begin(1, ""), Frame(1, "top", good), End(1, 480)]
        taught = learn(events, Layout("camera", {"top": 1.5}), Recipe())  # type: ignore[arg-type]
        write_taught(folder / "recipes" / "bar.toml", taught)
        (folder / "recipes" / "bar.toml").write_text("number = 1\n")
        self.rig.set("noisy")
        self.show(defective=False)

    def show(self, defective: bool) -> None:
        self.rig.set("frame.raw", self._pictures[defective][..., 0].tobytes())

    def verdicts(self) -> dict[int, list[str]]:
        """What the database has for each part id. Raises if it is damaged."""
        check_database(self.folder / FILE_NAME, thorough=True)
        recorded: dict[int, list[str]] = {}
        query = "SELECT plc_part_id, verdict FROM profile JOIN verdict ON profile_id = id"
        for part_id, verdict in self.rows(query):
            recorded.setdefault(part_id, []).append(verdict)
        return recorded

    def dangling(self) -> int:
        paths = self.rows("SELECT path FROM image UNION ALL SELECT path FROM frame")
        return sum(not (self.folder / path).is_file() for (path,) in paths)

    def rows(self, query: str) -> list[Any]:
        with contextlib.closing(sqlite3.connect(self.folder / FILE_NAME)) as database:
            return database.execute(query).fetchall()


@dataclass
class Line:
    """A PLC that never waits for the station, in a thread. Times are by `time.monotonic`."""

    port: int
    parts: dict[int, tuple[float, float]] = field(default_factory=dict)
    """When each was at the sensor."""
    results: list[tuple[float, StationBlock]] = field(default_factory=list)
    silent: bool = False
    _over: bool = False

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._run, name="plc")
        thread.start()
        try:
            yield
        finally:
            self._over = True
            thread.join()

    def _run(self) -> None:
        with contextlib.closing(PlcSimulator("127.0.0.1", self.port, _CONVEYOR)) as plc:
            part_id = 0
            while not self._over:
                part_id += 1
                try:
                    self._hear(plc.sense(None))
                    self._hear(plc.move(_CONVEYOR.gap_mm))
                    started = time.monotonic()
                    self._hear(plc.sense(part_id))
                    self._hear(plc.move(_CONVEYOR.length_mm))
                    self.parts[part_id] = started, time.monotonic()
                except PlcError:
                    time.sleep(0.05)

    def _hear(self, results: Iterator[StationBlock]) -> None:
        while self.silent and not self._over:
            time.sleep(0.02)
        for result in results:
            self.results.append((time.monotonic(), result))
