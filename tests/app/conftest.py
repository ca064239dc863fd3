from contextlib import ExitStack, closing

import pytest

from app.config import DetectorConfig, PlcConfig
from app.inspection.detector_process import DetectorProcess
from app.inspection.recipes.book import RecipeBook
from app.inspection.setup import Changeover
from app.inspection.station import Station
from app.plc.link import Link
from app.store.log import Filter, read_log
from app.store.recorder import Recorder
from tests.app.scripted import ScriptedSource, load_scripted


@pytest.fixture
def make_station(tmp_path):
    """A real station, database and detector process, around scripted frames and detections."""
    with ExitStack() as stack:

        def make(events, recipe=None, plc=None, **keys):
            def detector_for(model):
                return DetectorProcess(
                    DetectorConfig(**{"model": model} | keys), 0.1, load_scripted
                )

            book, source = RecipeBook(tmp_path), ScriptedSource(events)
            recorder = stack.enter_context(closing(Recorder(tmp_path)))
            changeover = Changeover(book, book.named(recipe), source.layout, detector_for)
            stack.callback(changeover.close)
            return Station(source, changeover, recorder, plc or Link(PlcConfig()))

        yield make


@pytest.fixture
def logged(tmp_path):
    def read(**wanted):
        with read_log(tmp_path, Filter(**wanted)) as records:
            return list(records)

    return read
