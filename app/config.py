"""The validated configuration. config.toml explains each key."""

import copy
from collections.abc import Sequence
from datetime import time
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import Field, IPvAnyNetwork, field_validator, model_validator

from app.errors import ConfigError
from app.toml_file import (
    ONE_OR_MORE,
    FilePath,
    Float,
    Int,
    Section,
    Text,
    Typed,
    parsed,
    read_text,
    validated,
)
from camera.frame import DEFAULT_MM_PER_PX
from camera.settings import CameraSettings

DEFAULT_FILE = Path(__file__).parents[1] / "config.toml"
MAX_CAMERAS = 8

_Coil = Annotated[Int, Field(ge=0, le=0xFFFF)]


class StationConfig(Section):
    playback_rate: Float = Field(default=2.0, ge=0.01)


class WindowConfig(Section):
    language: Literal["system", "en", "zh"] = "system"
    full_screen: bool = False
    idle_logout_min: Float = Field(default=10.0, gt=0, le=1440)


class AlarmConfig(Section):
    repeat_profiles: Int = Field(default=3, ge=2, le=100)
    low_disk_mb: Int = Field(default=2000, ge=0)


class ShiftConfig(Section):
    starts: dict[str, time] = Field(
        default_factory=lambda: {"A": time(6), "B": time(14), "C": time(22)}, min_length=1
    )

    @field_validator("starts")
    @classmethod
    def _on_the_local_clock(cls, starts: dict[str, time]) -> dict[str, time]:
        if any(start.tzinfo for start in starts.values()):  # as a bare number would be
            raise ValueError('expected local times such as "06:00"')
        if len(set(starts.values())) < len(starts):
            raise ValueError("two shifts start at the same time")
        return starts


class DetectorConfig(Section):
    model: FilePath | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    min_score: Float | None = Field(default=None, gt=0, lt=1)
    timeout_s: Float = Field(default=30.0, gt=0, le=3600)


class StorageConfig(Section):
    data_dir: FilePath = Field(
        default_factory=lambda: platformdirs.user_data_path("alusight", False)
    )
    log_floor: Float = Field(default=0.1, ge=0.01, lt=1)
    min_free_mb: Int = Field(default=100, ge=0)
    keep_days: Float = Field(default=365.0, gt=0, le=36_500)
    pictures_gb: Float = Field(default=20.0, gt=0)
    frames_gb: Float = Field(default=10.0, ge=0)
    recent_frames: Int = Field(default=1000, ge=0)
    pass_sample: Int = Field(default=100, ge=1)


class RecipeConfig(Section):
    folder: FilePath | None = None
    name: Text | None = None


class ReplayConfig(Section):
    path: FilePath | None = None
    frames_per_profile: Int = Field(default=1, ge=1, le=500)
    mm_per_px: Float = Field(default=DEFAULT_MM_PER_PX, gt=0)


class SimulationConfig(Section):
    seed: Int = Field(default=0, ge=0, lt=2**32)
    width_px: Int = Field(default=2560, ge=320, le=8192)
    height_px: Int = Field(default=1920, ge=240, le=8192)
    frames_per_profile: Int = Field(default=3, ge=1, le=500)
    defective_share: Float = Field(default=0.3, ge=0, le=1)
    cameras: bool = False


class AcquisitionConfig(Section):
    producers: Annotated[tuple[FilePath, ...], ONE_OR_MORE] = ()
    queue_frames: Int = Field(default=32, ge=4, le=1024)
    timeout_s: Float = Field(default=5.0, gt=0, le=3600)


class CameraConfig(CameraSettings):
    serial: Text = Field(min_length=1)
    mm_per_px: Float = Field(gt=0)
    travel: Literal["left", "right", "up", "down"]
    offset_mm: Float = 0.0
    latency_ms: Float = Field(default=0.0, ge=0, le=1000)


class LineConfig(Section):
    ends: Literal["plc", "count", "metal"] | None = None
    position: Literal["plc", "speed", "advance"] | None = None
    speed_mm_s: Float | None = Field(default=None, gt=0)
    advance_mm: Float | None = Field(default=None, gt=0)
    frames_per_profile: Int | None = Field(default=None, ge=1)
    pause_s: Float = Field(default=1.0, ge=0)
    min_gap_mm: Float = Field(default=30.0, gt=0)
    metal_contrast: Float = Field(default=20.0, gt=0, lt=255)
    margin_mm: Float = Field(default=10.0, ge=1)
    jitter_mm: Float = Field(default=3.0, ge=0)
    max_length_mm: Float = Field(default=100_000.0, gt=0)
    timeout_s: Float = Field(default=10.0, gt=0)


class PlcConfig(Section):
    mode: Literal["off", "server", "coils"] = "off"
    host: str = Field(default="127.0.0.1", min_length=1)
    port: Int = Field(default=502, ge=1, le=0xFFFF)
    allow: Annotated[tuple[IPvAnyNetwork, ...], ONE_OR_MORE] = Field(
        default=(ip_network("127.0.0.0/8"), ip_network("::1")), min_length=1
    )
    timeout_ms: Int = Field(default=2000, ge=50)
    deadline_ms: Int = Field(default=5000, ge=1)
    queue: Int = Field(default=32, ge=1, le=1024)
    shadow: bool = False
    unit: Int = Field(default=1, ge=0, le=255)
    pass_coil: _Coil = 0
    reject_coil: _Coil = 1
    health_coil: _Coil = 2
    shadow_coil: _Coil | None = None
    delay_ms: Int = Field(default=500, ge=0)
    pulse_ms: Int = Field(default=100, ge=10)

    @property
    def coils(self) -> list[int]:
        coils = (self.pass_coil, self.reject_coil, self.health_coil, self.shadow_coil)
        return [coil for coil in coils if coil is not None]

    @model_validator(mode="after")
    def _coils_can_work(self) -> Self:
        if self.mode == "coils":
            if len(set(self.coils)) < len(self.coils):
                raise ValueError("each coil must have an address of its own")
            if self.shadow and self.shadow_coil is None:
                raise ValueError("shadow needs shadow_coil")
            if self.delay_ms >= self.deadline_ms:
                raise ValueError("delay_ms must be less than deadline_ms, or every pass is late")
        return self


class Config(Section):
    station: StationConfig = Field(default_factory=StationConfig)
    window: WindowConfig = Field(default_factory=WindowConfig)
    alarms: AlarmConfig = Field(default_factory=AlarmConfig)
    shifts: ShiftConfig = Field(default_factory=ShiftConfig)
    detector: DetectorConfig = Field(default_factory=DetectorConfig)
    storage: StorageConfig = Field(default_factory=StorageConfig)
    recipe: RecipeConfig = Field(default_factory=RecipeConfig)
    replay: ReplayConfig = Field(default_factory=ReplayConfig)
    simulation: SimulationConfig = Field(default_factory=SimulationConfig)
    acquisition: AcquisitionConfig = Field(default_factory=AcquisitionConfig)
    cameras: dict[str, CameraConfig] = Field(default_factory=dict, max_length=MAX_CAMERAS)
    line: LineConfig = Field(default_factory=LineConfig)
    plc: PlcConfig = Field(default_factory=PlcConfig)

    @property
    def recipe_folder(self) -> Path:
        return self.recipe.folder or self.storage.data_dir / "recipes"

    @property
    def uses_cameras(self) -> bool:
        return bool(self.cameras) and self.replay.path is None

    @property
    def source(self) -> str:
        """As records name it."""
        if self.replay.path:
            return "replay"
        return "camera" if self.cameras and not self.simulation.cameras else "simulated"

    @model_validator(mode="after")
    def _line_can_work(self) -> Self:
        if self.simulation.cameras and not self.cameras:
            raise ValueError("simulation.cameras needs a [cameras.NAME] table to stand in for")
        if not self.uses_cameras:
            return self
        line, cameras = self.line, self.cameras.values()
        needed = {
            "line.ends": "cameras",
            "line.position": "cameras",
            "line.speed_mm_s": line.position == "speed" and 'line.position = "speed"',
            "line.advance_mm": line.position == "advance" and 'line.position = "advance"',
            "line.frames_per_profile": line.ends == "count" and 'line.ends = "count"',
        }
        for key, user in needed.items():
            if user and getattr(line, key.removeprefix("line.")) is None:
                raise ValueError(f"{key} must be set for {user}")
        if self.plc.mode != "server" and ("plc" in (line.ends, line.position)):
            raise ValueError(
                'a line that takes its ends or position from the PLC needs plc.mode = "server"'
            )
        if self.plc.mode != "server" and self.simulation.cameras:
            raise ValueError('simulated cameras follow a PLC, so they need plc.mode = "server"')
        if len({camera.serial for camera in cameras}) < len(cameras):
            raise ValueError("two cameras have the same serial number")
        gated = line.ends == "count" and line.pause_s > 0
        bursts = gated and not all(camera.self_timed for camera in cameras)
        if bursts and self.plc.mode == "coils" and self.plc.delay_ms <= 1000 * line.pause_s:
            raise ValueError(
                "a counted profile has its verdict only after line.pause_s, "
                "so plc.delay_ms must be longer than that"
            )
        if (
            gated
            and line.position == "advance"
            and len({camera.offset_mm for camera in cameras}) > 1
        ):
            raise ValueError(
                "counted bursts say nothing of the travel between two cameras; "
                "with different offset_mm, line.position must be speed or plc"
            )
        return self


def default_file() -> Path:
    """The project's config.toml or, where Alusight is installed as a package, the user's own."""
    own = platformdirs.user_config_path("alusight", False) / DEFAULT_FILE.name
    return DEFAULT_FILE if DEFAULT_FILE.exists() else own


def load_config(file: Path | None = None, overrides: Sequence[str] = ()) -> Config:
    """Reads `file`, or else the default one, then applies `dotted.key=value`s."""
    absent, file = file is None and not default_file().exists(), file or default_file()
    return config_from({} if absent else parsed(read_text(file), file), file, overrides)


def config_from(values: dict[str, Any], file: Path, overrides: Sequence[str] = ()) -> Config:
    values = copy.deepcopy(values)
    origins = {_override(values, override): f"--set {override}" for override in overrides}
    return validated(Config, values, file, origins)


def _override(values: dict[str, Any], override: str) -> str:
    key, equals, value = override.partition("=")
    *sections, name = key.strip().split(".")
    table: Any = values
    for section in sections:
        table = table.setdefault(section, {}) if isinstance(table, dict) else None
    if not (equals and sections and isinstance(table, dict)):
        raise ConfigError(f"--set {override}: expected section.key=value")
    table[name] = Typed(value)
    return key.strip()
