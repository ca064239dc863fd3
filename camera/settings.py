"""How a camera is to be set. What is left out stays as the camera has it."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

FeatureValue = bool | int | float | str
FeatureName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]\w*(\[\w+\])?$")]


class CameraSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    width_px: int | None = Field(default=None, gt=1)
    height_px: int | None = Field(default=None, gt=1)
    pixel_format: str | None = None
    exposure_us: float | None = Field(default=None, gt=0)
    gain_db: float | None = None
    frame_rate: float | None = Field(default=None, gt=0)
    trigger: Literal["free_run", "software", "line", "encoder"] = "free_run"
    trigger_source: str | None = None
    features: dict[FeatureName, FeatureValue] = Field(default_factory=dict)

    @property
    def self_timed(self) -> bool:
        """Whether frames come by the clock, so that silence is a fault."""
        return self.trigger in ("free_run", "software")

    def changed_by(self, other: "CameraSettings") -> "CameraSettings":
        """These settings, with those that `other` was given in their place."""
        given = other.model_dump(exclude_unset=True) | {"features": self.features | other.features}
        own = self.model_dump(include=set(CameraSettings.model_fields))
        return CameraSettings.model_validate(own | given)
