from contextlib import ExitStack, closing

import pytest

from app.config import DetectorConfig
from app.inspection.detector_process import DetectorProcess
from app.inspection.station import Station
from app.store.log import Filter, read_log
from app.store.recorder import Recorder
from tests.app.scripted import ScriptedSource, load_scripted


@pytest.fixture
def make_station(tmp_path):
    """A real station, database and detector process, around scripted frames and detections."""
    with ExitStack() as stack:

        def make(frames, **detector_keys):
            recorder = stack.enter_context(closing(Recorder(tmp_path)))
            detector = DetectorProcess(DetectorConfig(**detector_keys), 0.1, load_scripted)
            return Station(ScriptedSource(frames), stack.enter_context(closing(detector)), recorder)

        yield make


@pytest.fixture
def logged(tmp_path):
    def read(**wanted):
        with read_log(tmp_path, Filter(**wanted)) as records:
            return list(records)

    return read
