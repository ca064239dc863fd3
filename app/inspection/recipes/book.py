"""The folder of recipes. `NAME.toml` is written by people, `NAME.taught.json` by teaching."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from app.errors import ConfigError
from app.inspection.recipes.limits import Taught
from app.inspection.recipes.recipe import Recipe, RecipeFile
from app.toml_file import Section, parsed, read_text, validated, write_text


class _TaughtFile(Section):
    format: Literal[1] = 1
    faces: dict[str, Taught]


def _taught_file(file: Path) -> Path:
    return file.with_suffix(".taught.json")


def read_recipe(file: Path, draft: str | None = None) -> Recipe:
    """With `draft`, as it would be if that were the file's text."""
    text, taught_file = read_text(file) if draft is None else draft, _taught_file(file)
    spec = validated(RecipeFile, parsed(text, file), file)
    if not taught_file.exists():
        return Recipe(file.stem, spec, text=text)
    taught_text = read_text(taught_file)
    try:
        taught = _TaughtFile.model_validate_json(taught_text)
    except ValidationError as error:
        raise ConfigError(
            f"{taught_file}: damaged or from a newer Alusight; delete it and teach again"
        ) from error
    return Recipe(file.stem, spec, taught.faces, text, taught_text)


def write_taught(file: Path, faces: Mapping[str, Taught]) -> Path:
    write_text(_taught_file(file), _TaughtFile(faces=dict(faces)).model_dump_json(indent=2))
    return _taught_file(file)


@dataclass(frozen=True)
class RecipeBook:
    """Files are read when a recipe is chosen, so editing one never changes a running recipe."""

    folder: Path

    def files(self) -> list[Path]:
        found = self.folder.glob("*.[tT][oO][mM][lL]")
        return sorted(file for file in found if not file.name.startswith("."))

    def file(self, name: str) -> Path:
        files = self.files()
        for file in files:
            if name in (file.stem, file.name):
                return file
        others = ", ".join(file.stem for file in files) or "none"
        raise ConfigError(f"there is no recipe {name} in {self.folder} (found: {others})")

    def named(self, name: str | None) -> Recipe:
        return Recipe() if name is None else read_recipe(self.file(name))

    def readable(self, problems: list[str] | None = None) -> list[Recipe]:
        """What is wrong with the others is added to `problems`."""
        recipes = []
        for file in self.files():
            try:
                recipes.append(read_recipe(file))
            except ConfigError as error:
                if problems is not None:
                    problems.append(str(error))
        return recipes

    def numbered(self, number: int) -> Recipe:
        problems: list[str] = []
        matches = [recipe for recipe in self.readable(problems) if recipe.spec.number == number]
        if len(matches) == 1:
            return matches[0]
        which = " and ".join(str(recipe.name) for recipe in matches)
        cause = f"{which} have the same number" if matches else f"none in {self.folder} has it"
        raise ConfigError("; ".join([cause, *problems[:1]]))
