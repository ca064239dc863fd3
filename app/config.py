"""The validated configuration. config.toml explains each key."""

import difflib
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo
from pydantic_core import ErrorDetails

from app.errors import ConfigError

DEFAULT_FILE = Path(__file__).parents[1] / "config.toml"


def _anchored(value: object, info: ValidationInfo) -> Path:
    if not isinstance(value, str | Path) or not str(value).strip():
        raise ValueError("expected a path")
    if any(character < " " for character in str(value)):
        raise ValueError("the path has a control character; write backslashes in single quotes")
    return Path(info.context or "", Path(value).expanduser()).absolute()


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


_Path = Annotated[Path, BeforeValidator(_anchored)]
_Int = Annotated[int, BeforeValidator(_not_boolean)]
_Float = Annotated[float, BeforeValidator(_not_boolean)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class StationConfig(_Section):
    playback_rate: _Float = Field(default=2.0, ge=0.01)


class DetectorConfig(_Section):
    model: _Path | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    min_score: _Float | None = Field(default=None, gt=0, lt=1)
    timeout_s: _Float = Field(default=30.0, gt=0, le=3600)


class StorageConfig(_Section):
    data_dir: _Path = Field(default_factory=lambda: platformdirs.user_data_path("alusight", False))
    log_floor: _Float = Field(default=0.1, ge=0.01, lt=1)


class ReplayConfig(_Section):
    path: _Path | None = None
    frames_per_profile: _Int = Field(default=1, ge=1, le=500)


class SimulationConfig(_Section):
    seed: _Int = Field(default=0, ge=0, lt=2**32)
    width_px: _Int = Field(default=2560, ge=320, le=8192)
    height_px: _Int = Field(default=1920, ge=240, le=8192)
    frames_per_profile: _Int = Field(default=3, ge=1, le=500)
    defective_share: _Float = Field(default=0.3, ge=0, le=1)


class Config(_Section):
    station: StationConfig = Field(default_factory=StationConfig)
    detector: DetectorConfig = Field(default_factory=DetectorConfig)
    storage: StorageConfig = Field(default_factory=StorageConfig)
    replay: ReplayConfig = Field(default_factory=ReplayConfig)
    simulation: SimulationConfig = Field(default_factory=SimulationConfig)


def load_config(file: Path | None = None, overrides: Sequence[str] = ()) -> Config:
    """Reads `file`, or else the installation's config.toml, then applies `section.key=value`s."""
    if file is None and DEFAULT_FILE.exists():
        file = DEFAULT_FILE
    config = Config() if file is None else _validated(_read(file), str(file), file.parent)
    for override in overrides:
        key, equals, value = override.partition("=")
        section, dot, name = key.strip().partition(".")
        if not (equals and dot):
            raise ConfigError(f"--set {override}: expected section.key=value")
        values = config.model_dump()
        values.setdefault(section, {})[name] = value
        config = _validated(values, f"--set {override}", Path())
    return config


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ConfigError(f"{file}: {error.strerror}") from error
    except UnicodeError as error:
        raise ConfigError(f"{file}: not UTF-8 text; save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{file}: not valid TOML: {error}") from error


def _validated(values: dict[str, Any], origin: str, folder: Path) -> Config:
    try:
        return Config.model_validate(values, context=folder)
    except ValidationError as error:
        raise ConfigError(f"{origin}: {'; '.join(map(_explained, error.errors()))}") from error


def _explained(problem: ErrorDetails) -> str:
    key, given = ".".join(map(str, problem["loc"])), problem["input"]
    if problem["type"] != "extra_forbidden":
        return f"{key} = {given!r}: {problem['msg'].removeprefix('Value error, ')}"
    if isinstance(given, dict) and given:
        key += f".{next(iter(given))}"
    known = [
        f"{section}.{name}" for section, keys in Config().model_dump().items() for name in keys
    ]
    nearest = difflib.get_close_matches(key, known, 1, 0.65)
    return f"unknown key {key}" + (f" (did you mean {nearest[0]}?)" if nearest else "")
