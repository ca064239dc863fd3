from contextlib import ExitStack, closing

import pytest

from app.config import Config, DetectorConfig, PlcConfig, StorageConfig
from app.inspection.bookkeeping import Bookkeeper
from app.inspection.changeover import Changeover
from app.inspection.controls import Controls
from app.inspection.detector_process import DetectorProcess
from app.inspection.recipes.book import RecipeBook
from app.inspection.station import Station
from app.plc.link import Link
from app.store.filter import Filter
from app.store.keeper import Keeper
from app.store.log import read_log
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
            frames = stack.enter_context(closing(Keeper(recorder.database, StorageConfig(), 0)))
            books, link = Bookkeeper(recorder, frames), plc or Link(PlcConfig())
            return Station(source, changeover, books, link, Controls(Config()))

        yield make


@pytest.fixture
def logged(tmp_path):
    def read(**wanted):
        with read_log(tmp_path, Filter(**wanted)) as records:
            return list(records)

    return read
