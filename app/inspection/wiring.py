"""Builds a station from its configuration."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from app.config import Config
from app.inspection.bookkeeping import Bookkeeper
from app.inspection.changeover import Changeover
from app.inspection.controls import Controls
from app.inspection.detector_process import DetectorProcess, Loader
from app.inspection.recipes.book import RecipeBook
from app.inspection.station import Station
from app.inspection.supply import Supply
from app.journal import keeping_journal
from app.plc.handshake import Handshake, Wiring
from app.plc.link import Backlog, Link
from app.store.keeper import Keeper
from app.store.recorder import Recorder
from models import load_detector

_FRAMES_RESERVE = 2
"""Times the level of the disk alarm, which full frames alone should never set off."""


def detector_process(config: Config, load: Loader, model: Path | None) -> DetectorProcess:
    chosen = config.detector.model_copy(update={"model": model})
    return DetectorProcess(chosen, config.storage.log_floor, load)


@contextmanager
def open_station(
    config: Config,
    commissioning: bool = False,
    load: Loader = load_detector,
    controls: Controls | None = None,
) -> Iterator[Station]:
    """With `commissioning`, passes of simulated and replayed profiles reach the line."""
    book, storage = RecipeBook(config.recipe_folder), config.storage
    recipe, supply = book.named(config.recipe.name), Supply(config)
    with ExitStack() as stack:
        recorder = stack.enter_context(closing(Recorder(storage.data_dir, storage.min_free_mb)))
        stack.enter_context(keeping_journal(storage.data_dir))
        reserve_mb = _FRAMES_RESERVE * max(config.alarms.low_disk_mb, storage.min_free_mb)
        frames = stack.enter_context(closing(Keeper(recorder.database, storage, reserve_mb)))
        detector_for = partial(detector_process, config, load)
        changeover = Changeover(
            book, recipe, supply.source.layout, detector_for, supply.use, config.detector.model
        )
        stack.callback(changeover.close)
        backlog = recorder.backlog(config.plc.queue) if config.plc.mode == "server" else Backlog()
        stack.enter_context(supply.running(recipe))
        plc = stack.enter_context(open_link(config, supply, backlog, commissioning))
        books = Bookkeeper(recorder, frames)
        yield Station(supply.source, changeover, books, plc, controls or Controls(config))


@contextmanager
def open_link(
    config: Config, supply: Supply, backlog: Backlog, commissioning: bool = False
) -> Iterator[Link]:
    layout = supply.source.layout
    real = layout.kind == "camera"
    if config.plc.mode == "off":
        yield Link(config.plc)
    elif config.plc.mode == "coils":
        from app.plc.coils import Coils

        with closing(Coils(config.plc, real or commissioning)) as coils:
            yield coils
    else:
        from app.plc.server import RegisterServer

        marks_profiles = layout.live and config.line.ends == "plc"
        wiring = Wiring(not real, real or commissioning, layout.live, marks_profiles, supply.listen)
        handshake = Handshake(config.plc, wiring, backlog)
        with closing(RegisterServer(config.plc, handshake)):
            yield handshake
