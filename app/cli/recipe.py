"""`alusight recipe`."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import ConfigFile, DataDir, Overrides, Replay, configured
from app.cli.output import say, say_faults

if TYPE_CHECKING:
    from app.config import Config
    from app.inspection.recipes.recipe import Recipe

recipe = typer.Typer(help="Check and teach recipes.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, typer.Argument(help="A recipe's name, or the path of its file.")]


@recipe.command()
def check(
    name: Name,
    config_file: ConfigFile = None,
    data_dir: DataDir = None,
    overrides: Overrides = None,
) -> None:
    """Check a recipe against its model and the cameras, and say what it will do."""
    from app.inspection.line.source import orders_for
    from app.inspection.recipes.book import read_recipe
    from app.inspection.setup import require_classes
    from models import load_detector

    config = configured(config_file, overrides, data_dir)
    chosen = read_recipe(_file(config, name))
    if config.cameras:
        orders_for(config, chosen)
    detector = load_detector(chosen.spec.model or config.detector.model, "cpu")
    require_classes(chosen, detector.model, detector.names)
    thresholds = detector.thresholds(config.detector.min_score).tolist()
    print(*_in_words(chosen, dict(zip(detector.names, thresholds, strict=True))), sep="\n")


@recipe.command()
def teach(
    name: Name,
    config_file: ConfigFile = None,
    data_dir: DataDir = None,
    replay: Replay = None,
    overrides: Overrides = None,
) -> None:
    """Learn a recipe's limits from the next profile, which must be a good one. Nothing passes."""
    from app.inspection.recipes.book import read_recipe, write_taught
    from app.inspection.teaching_run import teach_from_line

    config = configured(config_file, overrides, data_dir, replay)
    file = _file(config, name)
    chosen = read_recipe(file)
    if config.uses_cameras:
        say("Start with an empty belt. Once the station is ready, run one good profile through.")
    taught = teach_from_line(config, chosen, say_faults)
    say(f"Taught {', '.join(taught)}. The limits are in {write_taught(file, taught)}")


def _file(config: "Config", name: str) -> Path:
    from app.inspection.recipes.book import RecipeBook

    return Path(name) if Path(name).is_file() else RecipeBook(config.recipe_folder).file(name)


def _stretch(from_mm: float, to_mm: float) -> str:
    return f" from {from_mm:g} to {to_mm:g} mm" if math.isfinite(to_mm) else ""


def _in_words(chosen: "Recipe", thresholds: dict[str, float]) -> Iterator[str]:
    from app.inspection.recipes.recipe import floor

    spec = chosen.spec
    yield f"PLC number: {spec.number or 'none'}. Taught: {', '.join(chosen.taught) or 'not yet'}."
    yield (
        f"Trimmed: {spec.trim_lead_mm:g} mm at the leading end, {spec.trim_tail_mm:g} mm at the "
        f"trailing end. Shortest profile: {spec.min_length_mm:g} mm."
    )
    for name, face in spec.faces.items():
        if face.band_mm:
            yield f"Band on {name}{_stretch(*face.band_mm)}."
    for zone in [*dict.fromkeys(zone.name for zone in spec.zones), None]:
        places = "; ".join(
            ", ".join(part.face) + _stretch(*part.across_mm)
            for part in spec.zones
            if part.name == zone
        )
        yield f"Zone {zone} ({places}):" if zone else "Elsewhere:" if spec.zones else "Everywhere:"
        for class_name, default in thresholds.items():
            rule = spec.rule(class_name, zone)
            limits = [f"from score {floor(rule, default):.4g}"]
            if rule and rule.ignore_below_mm:
                limits.append(f"ignored below {rule.ignore_below_mm:g} mm")
            if rule and rule.reject_above_mm is not None:
                bounded = math.isfinite(rule.reject_above_mm)
                limits.append(
                    f"rejects above {rule.reject_above_mm:g} mm" if bounded else "any size"
                )
            if rule and rule.max_per_metre is not None:
                limits.append(f"at most {rule.max_per_metre} a metre")
            if not (rule and rule.tolerates):
                limits.append("rejects")
            yield f"  {class_name}: {', '.join(limits)}"
