"""What a recipe says. docs/recipes.md explains each key."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from app.inspection.recipes.limits import Limits, Taught
from app.toml_file import ONE_OR_MORE, Bound, FilePath, Float, Int, Section, Text
from camera.settings import CameraSettings


def _rising(span: tuple[float, float]) -> tuple[float, float]:
    if not 0 <= span[0] < span[1]:
        raise ValueError("expected [from, to], counted from the top of the frame")
    return span


Span = Annotated[tuple[Float, Float], AfterValidator(_rising)]
_Names = Annotated[tuple[Text, ...], ONE_OR_MORE, Field(min_length=1)]


class Face(Section):
    band_mm: Span | None = None
    camera: CameraSettings = Field(default_factory=CameraSettings)


class Zone(Section):
    name: Text = Field(min_length=1)
    face: _Names
    across_mm: Span = (0, math.inf)


class Rule(Section):
    classes: _Names = Field(alias="class")
    zone: Text | None = None
    min_score: Float | None = Field(default=None, ge=0.01, lt=1)
    ignore_below_mm: Float = Field(default=0, ge=0)
    reject_above_mm: Bound | None = None
    max_per_metre: Int | None = Field(default=None, ge=0)
    always_reject: bool = False

    @property
    def tolerates(self) -> bool:
        """A rule that sets no limit tolerates nothing, so a forgotten key cannot pass a defect."""
        return self.reject_above_mm is not None or self.max_per_metre is not None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.always_reject and (self.tolerates or self.ignore_below_mm):
            raise ValueError("always_reject cannot be combined with a size or a count")
        if self.reject_above_mm is not None and self.reject_above_mm < self.ignore_below_mm:
            raise ValueError("reject_above_mm is less than ignore_below_mm")
        return self


class KnownDefect(Section):
    class_name: Text = Field(alias="class", min_length=1)
    face: Text | None = None
    at_mm: Float | None = Field(default=None, ge=0)
    within_mm: Float = Field(default=25, gt=0)


class RecipeFile(Section):
    format: Literal[1] = 1
    number: Int = Field(default=0, ge=0, le=0xFFFF)
    model: FilePath | None = None
    min_length_mm: Float = Field(default=0, ge=0)
    trim_lead_mm: Float = Field(default=0, ge=0)
    trim_tail_mm: Float = Field(default=0, ge=0)
    limits: Limits = Field(default_factory=Limits)
    faces: dict[str, Face] = Field(default_factory=dict)
    zones: tuple[Zone, ...] = ()
    rules: tuple[Rule, ...] = ()
    check_bar: tuple[KnownDefect, ...] = ()

    @cached_property
    def _rule_index(self) -> dict[tuple[str, str | None], Rule]:
        index = {}
        for rule in self.rules:
            for name in rule.classes:
                if (name, rule.zone) in index:
                    raise ValueError(f"{name} has two rules for {rule.zone or 'all zones'}")
                index[name, rule.zone] = rule
        return index

    @model_validator(mode="after")
    def _zones_exist(self) -> Self:
        for _, zone in self._rule_index:
            if zone is not None and zone not in (known.name for known in self.zones):
                raise ValueError(f"a rule names the zone {zone}, but no [[zones]] table does")
        return self

    @property
    def named_faces(self) -> set[str]:
        return {*self.faces, *(face for zone in self.zones for face in zone.face)}

    def rule(self, class_name: str, zone: str | None) -> Rule | None:
        return self._rule_index.get((class_name, zone)) or self._rule_index.get((class_name, None))

    def zones_at(self, face: str, top_mm: float, bottom_mm: float) -> Iterator[str | None]:
        """Every zone that the stretch touches, and None if part of it lies in no zone."""
        covered_mm, outside = top_mm, False
        for zone in sorted(self.zones, key=lambda zone: zone.across_mm):
            low, high = zone.across_mm
            if face in zone.face and low < bottom_mm and high > top_mm:
                outside |= low > covered_mm
                covered_mm = max(covered_mm, high)
                yield zone.name
        if outside or covered_mm < bottom_mm or covered_mm == top_mm:
            yield None


@dataclass(frozen=True, eq=False)
class Recipe:
    """Without a file, it is the built-in recipe: every pixel is inspected, any defect rejects."""

    name: str | None = None
    spec: RecipeFile = field(default_factory=RecipeFile)
    taught: Mapping[str, Taught] = field(default_factory=dict)
    text: str = ""
    taught_text: str = ""

    @cached_property
    def key(self) -> str:
        """Differs between recipes, and with anything that one of them asks of the cameras."""
        cameras = {
            name: given
            for name, face in self.spec.faces.items()
            if (given := face.camera.model_dump(exclude_unset=True))
        }
        belts = {face: taught.belt for face, taught in self.taught.items() if taught.belt}
        return hashlib.sha256(repr((self.name, cameras, belts)).encode()).hexdigest()

    def face(self, name: str) -> Face:
        return self.spec.faces.get(name) or Face()

    def wander_mm(self, face: str) -> float:
        """How far a profile that keeps within its taught limits may lie from its taught place."""
        taught = self.taught.get(face)
        return self.spec.limits.wander_mm + taught.blind_mm if taught else 0

    def rows(self, face: str, mm_per_px: float) -> slice:
        """The inspected rows: the band, and as far around it as the profile may wander."""
        band_mm, wander_mm = self.face(face).band_mm, self.wander_mm(face)
        if band_mm is None:
            return slice(0, None)
        top = max(math.floor((band_mm[0] - wander_mm) / mm_per_px), 0)
        return slice(top, math.ceil((band_mm[1] + wander_mm) / mm_per_px))

    def floors(self, face: str, defaults: Mapping[str, float]) -> dict[str, float]:
        """For each class, the lowest score that counts anywhere on this face."""
        zones = list(self.spec.zones_at(face, 0, math.inf))
        return {
            name: min(floor(self.spec.rule(name, zone), default) for zone in zones)
            for name, default in defaults.items()
        }


def floor(rule: Rule | None, default: float) -> float:
    return round(rule.min_score, 4) if rule and rule.min_score is not None else default
