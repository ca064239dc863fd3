"""Gives a recipe another model, or the one that it had before."""

import hashlib
import os
from contextlib import ExitStack
from pathlib import Path

from app.errors import ConfigError
from app.inspection.detector_process import DetectorProcess
from app.inspection.recipes.recipe import Recipe
from app.quality.desk import Desk, undone_on_failure
from app.quality.trial import Trial
from app.store.audit import Act, note, read_entries
from app.toml_file import write_text
from models.errors import ModelError
from models.inference.loading import STARTER_MODEL, as_model_error, read_model_bytes
from models.replacing import write_durably

_FOLDER = "models"


def built_in_models() -> list[Path]:
    return sorted(STARTER_MODEL.parent.glob(f"*{STARTER_MODEL.suffix}"))


def kept_models(data_dir: Path) -> list[Path]:
    """The station's own copies, the newest first."""
    files = (file for file in data_dir.glob(f"{_FOLDER}/*/*") if file.suffix != ".part")
    return sorted(files, key=lambda file: -file.stat().st_mtime)


def swap(desk: Desk, trial: Trial, confirmation: str = "") -> None:
    """Where the trial has concerns, `confirmation` must say why it goes ahead."""
    who, recipe = desk.access.require(), desk.book.named(trial.recipe.name)
    if trial.concerns and not confirmation.strip():
        raise ConfigError(f"this swap needs a confirmation: {'; '.join(trial.concerns)}")
    if (recipe.text, desk.runner.model_for(recipe)) != (trial.recipe.text, trial.current_file):
        raise ConfigError("the recipe or its model has changed since the trial; try the file again")
    outcome = {
        "golden_frames": len(trial.frames),
        "gained": trial.gained,
        "lost": trial.lost,
        "concerns": trial.concerns,
        "confirmation": confirmation.strip(),
    }
    copy = _kept(desk, trial.file)
    _install(desk, who, Act.SWAP, recipe, copy, trial.candidate.model, outcome)


def previous_model(desk: Desk, recipe_name: str | None) -> Path | None:
    entries = read_entries(desk.database, Act.SWAP, Act.ROLLBACK, subject=recipe_name or "")
    previous = entries[0].detail["previous"] if entries else None
    return desk.database.data_dir / previous if previous else None


def roll_back(desk: Desk, recipe_name: str | None) -> None:
    who = desk.access.require()
    if (previous := previous_model(desk, recipe_name)) is None:
        raise ConfigError("there is no earlier model to return to")
    _install(desk, who, Act.ROLLBACK, desk.book.named(recipe_name), previous, None, {})


def _install(
    desk: Desk,
    who: str,
    act: Act,
    recipe: Recipe,
    copy: Path,
    tried: str | None,
    outcome: dict[str, object],
) -> None:
    """Nothing is written until the new model runs, and it inspects nothing until it is audited."""
    runner, data_dir = desk.runner, desk.database.data_dir
    try:
        previous = _kept(desk, runner.model_for(recipe) or STARTER_MODEL)
    except ModelError:  # a lost model is a good reason for a swap
        previous = None
    if recipe.name:
        inside = desk.book.folder.is_relative_to(data_dir)  # so that the folder can be moved
        written = Path(os.path.relpath(copy, desk.book.folder)) if inside else copy
        recipe = desk.drafted(recipe.name, {}, {"model": written.as_posix()})
    detector = desk.detector(recipe.spec.model or copy)
    with ExitStack() as on_failure:
        on_failure.callback(detector.close)
        info = detector.ensure_running()
        if tried not in (None, info.model):
            raise ConfigError("the file has changed since its trial; try it again")
        desk.check(recipe, info)
        _warm_up(desk, detector, recipe)
        file, config = (
            desk.book.file(recipe.name) if recipe.name else runner.file.path,
            runner.config,
        )
        with undone_on_failure(file):
            if recipe.name:
                write_text(file, recipe.text)
            else:
                config = runner.file.save({}, {"detector": {"model": copy.as_posix()}})
            earlier = previous and previous.relative_to(data_dir).as_posix()
            told = {"model": info.model, "previous": earlier, **outcome}
            note(desk.database, who, act, recipe.name or "", **told)
        on_failure.pop_all()
    runner.configure(config)
    runner.renew(recipe, detector)


def _warm_up(desk: Desk, detector: DetectorProcess, recipe: Recipe) -> None:
    """The first frame of each size is slow, above all on a GPU."""
    state, info = desk.runner.state, detector.ensure_running()
    if state is None:
        return
    for face, live in state.live.items():
        rows = recipe.rows(face, state.setup.layout.mm_per_px[face])
        if live.image is not None and len(band := live.image[rows]):
            floors = recipe.floors(face, info.thresholds)
            if fault := detector.inspect(band, floors, info.model).fault:
                raise ModelError(f"the model fails on the line's own frames: {fault.text}")


def _kept(desk: Desk, file: Path) -> Path:
    """The station's copy, which keeps its name, in a folder named after its content."""
    with as_model_error(file):
        data = read_model_bytes(file)
        copy = desk.database.data_dir / _FOLDER / hashlib.sha256(data).hexdigest()[:12] / file.name
        if not copy.exists() or copy.read_bytes() != data:
            write_durably(copy, data)
    return copy
