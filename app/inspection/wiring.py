"""Builds a station from its configuration."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from app.config import Config
from app.inspection.detector_process import DetectorProcess
from app.inspection.station import Station
from app.store.recorder import Recorder
from camera.frame import Source
from camera.replay import Replay
from camera.simulation.line import SimulatedLine


@contextmanager
def open_station(config: Config) -> Iterator[Station]:
    source = _source(config)
    with (
        closing(Recorder(config.storage.data_dir)) as recorder,
        closing(DetectorProcess(config.detector, config.storage.log_floor)) as detector,
    ):
        yield Station(source, detector, recorder)


def _source(config: Config) -> Source:
    if config.replay.path:
        return Replay(config.replay.path, config.replay.frames_per_profile)
    line = config.simulation
    frame_wh = (line.width_px, line.height_px)
    return SimulatedLine(line.seed, frame_wh, line.frames_per_profile, line.defective_share)
