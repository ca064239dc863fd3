"""Builds a station from its configuration."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from app.config import Config
from app.inspection.detector_process import DetectorProcess, Loader
from app.inspection.recipes.book import RecipeBook
from app.inspection.setup import Changeover
from app.inspection.station import Station
from app.inspection.supply import Supply
from app.plc.handshake import Handshake, Wiring
from app.plc.link import Backlog, Link
from app.store.recorder import Recorder
from models import load_detector


@contextmanager
def open_station(
    config: Config, commissioning: bool = False, load: Loader = load_detector
) -> Iterator[Station]:
    """With `commissioning`, passes of simulated and replayed profiles reach the line."""
    book = RecipeBook(config.recipe_folder)
    recipe, supply = book.named(config.recipe.name), Supply(config)

    def detector_for(model: Path | None) -> DetectorProcess:
        chosen = config.detector.model_copy(update={"model": model or config.detector.model})
        return DetectorProcess(chosen, config.storage.log_floor, load)

    with ExitStack() as stack:
        recorder = Recorder(config.storage.data_dir, config.storage.min_free_mb)
        stack.callback(recorder.close)
        changeover = Changeover(book, recipe, supply.source.layout, detector_for, supply.use)
        stack.callback(changeover.close)
        backlog = recorder.backlog(config.plc.queue) if config.plc.mode == "server" else Backlog()
        stack.enter_context(supply.running(recipe))
        plc = stack.enter_context(open_link(config, supply, backlog, commissioning))
        yield Station(supply.source, changeover, recorder, plc)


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
