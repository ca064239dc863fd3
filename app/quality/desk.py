"""A station, its records and its settings, as people at its window may change them."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from app.config_file import differences
from app.errors import ConfigError
from app.inspection.detector_process import DetectorInfo, DetectorProcess
from app.inspection.line.source import orders_for
from app.inspection.recipes.book import RecipeBook, read_recipe, write_taught
from app.inspection.recipes.recipe import Recipe
from app.inspection.runner import Runner
from app.inspection.setup import Setup
from app.inspection.supply import Supply
from app.inspection.teaching_run import teach_from_line
from app.inspection.wiring import detector_process
from app.quality.access import Access
from app.store.audit import Act, note
from app.store.browsing import last_job
from app.store.database import Database
from app.toml_editing import Values, changed, rewritten
from app.toml_file import parsed, read_text, write_text
from camera.faults import Fault
from models.replacing import write_durably

_FILE_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))\w([\w .-]{0,58}\w)?", re.I)


class Desk:
    """Its methods may wait for a disk or a model. Those that change anything are audited."""

    def __init__(self, runner: Runner) -> None:
        self.runner, self.database = runner, Database(runner.data_dir, check=True)
        self.access = Access(self.database, lambda: 60 * runner.config.window.idle_logout_min)
        runner.controls.job = last_job(self.database)

    @property
    def book(self) -> RecipeBook:
        return RecipeBook(self.runner.config.recipe_folder)

    def close(self) -> None:
        self.runner.close()
        self.database.close()

    def note(self, act: Act, subject: str = "", **detail: Any) -> None:
        """For what an operator may do too."""
        note(self.database, self.access.engineer, act, subject, **detail)

    def save_config(self, before: Values, after: Values) -> None:
        who, file = self.access.require(), self.runner.file
        if changes := _told(before, after):
            with undone_on_failure(file.path):
                config = file.save(before, after)
                note(self.database, who, Act.SETTINGS, file.path.name, changes=changes)
            self.runner.configure(config)

    def recipe_values(self, name: str) -> dict[str, Any]:
        file = self.book.file(name)
        return parsed(read_text(file), file)

    def drafted(self, name: str, before: Values, after: Values) -> Recipe:
        """The recipe as it would be after these changes."""
        file = self.book.file(name)
        text = read_text(file)
        return read_recipe(file, rewritten(text, changed(parsed(text, file), before, after)))

    def add_recipe(self, name: str, like: str | None) -> None:
        """A copy has neither the number nor the teaching of its original."""
        who, book = self.access.require(), self.book
        if not _FILE_NAME.fullmatch(name):
            raise ConfigError("a recipe's name may have letters, digits, spaces, dots and dashes")
        if name.casefold() in (file.stem.casefold() for file in book.files()):
            raise ConfigError(f"there is a recipe {name} already")
        text = self.drafted(like, {"number": 0}, {}).text if like else ""
        write_text(book.folder / f"{name}.toml", text)
        note(self.database, who, Act.RECIPE, name, added_like=like)

    def save_recipe(self, name: str, before: Values, after: Values) -> None:
        """If it is active, it holds from the next profile."""
        who, recipe = self.access.require(), self.drafted(name, before, after)
        number = recipe.spec.number
        twins = [r.name for r in self.book.readable() if r.spec.number == number and r.name != name]
        if number and twins:
            raise ConfigError(f"the recipe {twins[0]} has the number {number} already")
        self.check(recipe, self.detector_info(recipe))
        with undone_on_failure(file := self.book.file(name)):
            write_text(file, recipe.text)
            note(self.database, who, Act.RECIPE, name, changes=_told(before, after))
        self.runner.renew(recipe)

    def teach(
        self, name: str, on_faults: Callable[[Sequence[Fault]], None], cancelled: Callable[[], bool]
    ) -> None:
        who, file = self.access.require(), self.book.file(name)
        with self.runner.lending():
            taught = teach_from_line(self.runner.config, read_recipe(file), on_faults, cancelled)
            write_taught(file, taught)
        note(self.database, who, Act.TEACH, name, faces=list(taught))

    def check(self, recipe: Recipe, detector: DetectorInfo) -> None:
        """Raises `ConfigError` where the station would refuse the two together."""
        config = self.runner.config
        Setup(recipe, detector, Supply(config).source.layout)
        if config.uses_cameras:
            orders_for(config, recipe)

    def detector(self, model: Path | None) -> DetectorProcess:
        return detector_process(self.runner.config, self.runner.load, model)

    def detector_info(self, recipe: Recipe) -> DetectorInfo:
        model, station = self.runner.model_for(recipe), self.runner.station
        if station and station.changeover.detector.model == model:
            return station.changeover.setup.detector
        detector = self.detector(model)
        try:
            return detector.ensure_running()
        finally:
            detector.close()


@contextmanager
def undone_on_failure(file: Path) -> Iterator[None]:
    """So that no change stands which the audit trail lacks."""
    old = file.read_bytes() if file.exists() else None
    try:
        yield
    except Exception:
        if old is None:
            file.unlink(missing_ok=True)
        elif file.read_bytes() != old:
            write_durably(file, old)
        raise


def _told(before: Values, after: Values) -> list[str]:
    def written(value: object) -> str:
        return "unset" if value is None else json.dumps(value, ensure_ascii=False, default=str)

    changes = differences(before, after).items()
    return [f"{key}: {written(old)} → {written(new)}" for key, (old, new) in changes]
