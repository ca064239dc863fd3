"""Reads and saves the TOML files that users write, and explains their mistakes in one line."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo
from pydantic_core import ErrorDetails

from app.errors import ConfigError
from models.replacing import write_durably

MAX_BYTES = 1 << 20

Model = TypeVar("Model", bound=BaseModel)


class Typed(str):
    """A value from the command line, whose paths start from the current folder."""


def _anchored(value: object, info: ValidationInfo) -> Path:
    if not isinstance(value, str | Path) or not str(value).strip():
        raise ValueError("expected a path")
    if any(character < " " for character in str(value)):
        raise ValueError("the path has a control character; write backslashes in single quotes")
    folder = "" if isinstance(value, Typed) else info.context or ""
    return Path(folder, Path(value).expanduser()).absolute()


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


def _listed(value: object) -> object:
    if isinstance(value, Typed):
        return [Typed(item.strip(" '\"")) for item in value.strip("[]").split(",") if item.strip()]
    return [value] if isinstance(value, str) else value


def _as_text(value: object) -> object:
    return str(value) if type(value) is int else value


FilePath = Annotated[Path, BeforeValidator(_anchored)]
Int = Annotated[int, BeforeValidator(_not_boolean)]
Float = Annotated[float, BeforeValidator(_not_boolean)]
Bound = Annotated[float, Field(ge=0, allow_inf_nan=True), BeforeValidator(_not_boolean)]
Text = Annotated[str, BeforeValidator(_as_text)]
ONE_OR_MORE = BeforeValidator(_listed)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def read_text(file: Path) -> str:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise ConfigError(f"{file}: larger than the limit of {MAX_BYTES >> 20} MiB")
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ConfigError(f"{file}: {error.strerror}") from error
    except UnicodeError as error:
        raise ConfigError(f"{file}: not UTF-8 text; save it as UTF-8") from error


def write_text(file: Path, text: str) -> None:
    try:
        write_durably(file, text.replace("\n", os.linesep).encode())
    except OSError as error:
        raise ConfigError(f"{file} cannot be written: {error.strerror}") from error


def parsed(text: str, file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{file}: not valid TOML: {error}") from error


def validated(
    model: type[Model], values: object, file: Path, origins: Mapping[str, str] | None = None
) -> Model:
    """`origins` names where dotted keys came from, if not from `file`."""
    try:
        return model.model_validate(values, context=file.parent)
    except ValidationError as error:
        explained: dict[str, list[str]] = {}
        for problem in error.errors():
            key = ".".join(map(str, problem["loc"])) + "."
            related = (
                origin
                for given, origin in (origins or {}).items()
                if key.startswith(f"{given}.")
                or (problem["type"] == "extra_forbidden" and given.startswith(key))
            )
            explained.setdefault(next(related, str(file)), []).append(_explained(problem, model))
        parts = (f"{origin}: {'; '.join(texts)}" for origin, texts in explained.items())
        raise ConfigError("; ".join(parts)) from error


def _explained(problem: ErrorDetails, model: type[BaseModel]) -> str:
    path = [f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]]
    key, given = "".join(path)[1:], problem["input"]
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "missing":
        return f"{key} is missing"
    if problem["type"] != "extra_forbidden":
        if isinstance(given, dict):
            return f"{key}: {message}" if key else message
        return f"{key} = {given!r}: {message}"
    *parents, name = problem["loc"]
    for part in parents:
        if field := model.model_fields.get(str(part)):
            model = _section_in(field.annotation) or model
    known = [field.alias or known for known, field in model.model_fields.items()]
    inner = f".{next(iter(given))}" if isinstance(given, dict) and given else ""
    nearest = difflib.get_close_matches(str(name), known, 1)
    hint = f" (did you mean {key.removesuffix(str(name))}{nearest[0]}{inner}?)" if nearest else ""
    return f"unknown key {key}{inner}{hint}"


def _section_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)
