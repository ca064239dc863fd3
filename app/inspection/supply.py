"""The source that a configuration asks for. One that fails is never replaced by another."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from app.config import Config
from app.inspection.line.camera_process import CameraProcess
from app.inspection.line.source import Line
from app.inspection.recipes.recipe import Recipe
from app.plc.inputs import PlcSilence, PlcWrite
from camera.exposure import Camera
from camera.frame import DEFAULT_FACE, Source
from camera.replay import Replay
from camera.settings import CameraSettings
from camera.simulation.belt import BeltView, SimulatedCamera
from camera.simulation.line import SimulatedLine


def simulated_line(config: Config) -> SimulatedLine:
    line = config.simulation
    frame_wh = (line.width_px, line.height_px)
    return SimulatedLine(line.seed, frame_wh, line.frames_per_profile, line.defective_share)


def simulated_view(config: Config, face: str) -> BeltView:
    """Each face has defects of its own."""
    line = simulated_line(config)
    seed = line.seed + list(config.cameras).index(face)
    return BeltView(replace(line, seed=seed), config.cameras[face].mm_per_px)


class Supply:
    def __init__(self, config: Config) -> None:
        self._simulated: dict[str, SimulatedCamera] = {}
        self.line: Line | None = None
        self.source: Source
        if config.replay.path:
            replay, face = config.replay, next(iter(config.cameras), DEFAULT_FACE)
            self.source = Replay(
                config.replay.path, replay.frames_per_profile, face, replay.mm_per_px
            )
        elif not config.cameras:
            self.source = simulated_line(config)
        elif config.simulation.cameras:
            cameras = {
                face: camera.model_copy(update={"travel": "left", "latency_ms": 0})
                for face, camera in config.cameras.items()
            }
            self._simulated = {
                face: SimulatedCamera(
                    simulated_view(config, face), camera.offset_mm, config.line.advance_mm
                )
                for face, camera in cameras.items()
            }
            self.source = self.line = Line(
                config.model_copy(update={"cameras": cameras}), "simulated"
            )
        else:
            self.source = self.line = Line(config, "camera")
        self._config = config

    @contextmanager
    def running(self, recipe: Recipe) -> Iterator[None]:
        if self.line is None:
            yield
            return
        with closing(self.line):
            self.line.open(self._open_camera, recipe)
            yield

    def use(self, recipe: Recipe) -> None:
        if self.line:
            self.line.use(recipe)

    def listen(self, event: PlcWrite | PlcSilence) -> None:
        if self.line:
            self.line.post(event)
        if isinstance(event, PlcWrite) and self._simulated:
            line = self._config.line
            timed = line.position == "speed" and line.speed_mm_s
            position_mm = event.at * timed if timed else event.position_mm
            for camera in self._simulated.values():
                camera.move(event.at, position_mm, event.part_id if event.present else None)

    def _open_camera(self, face: str, settings: CameraSettings) -> Camera:
        if self._simulated:
            return self._simulated[face]
        acquisition, serial = self._config.acquisition, self._config.cameras[face].serial
        return CameraProcess(acquisition.producers, serial, settings, acquisition.timeout_s)
