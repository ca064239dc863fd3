"""What a profile is inspected with."""

from dataclasses import dataclass
from functools import cached_property

from app.errors import ConfigError
from app.inspection.detector_process import DetectorInfo
from app.inspection.recipes.limits import Envelope
from app.inspection.recipes.recipe import Recipe
from camera.faults import Fault, Reason
from camera.frame import Layout


@dataclass(frozen=True, eq=False)
class Setup:
    """It is fixed when a profile starts."""

    recipe: Recipe
    detector: DetectorInfo
    layout: Layout

    def __post_init__(self) -> None:
        require_classes(self.recipe, self.detector.model, self.detector.names)
        named, seen = self.recipe.spec.named_faces, self.layout.mm_per_px
        if named and named.isdisjoint(seen):
            raise ConfigError(
                f"the recipe {self.recipe.name} is for {', '.join(sorted(named))}, "
                f"but the frames show {', '.join(seen)}"
            )

    @cached_property
    def rows(self) -> dict[str, slice]:
        return {
            face: self.recipe.rows(face, scale) for face, scale in self.layout.mm_per_px.items()
        }

    @cached_property
    def floors(self) -> dict[str, dict[str, float]]:
        return {face: self.recipe.floors(face, self.detector.thresholds) for face in self.rows}

    @cached_property
    def envelopes(self) -> dict[str, Envelope]:
        """For the faces that are taught at today's scale."""
        return {
            face: Envelope(taught, self.recipe.spec.limits, self.rows[face])
            for face, taught in self.recipe.taught.items()
            if taught.mm_per_px == self.layout.mm_per_px.get(face)
        }

    @cached_property
    def untaught(self) -> Fault | None:
        missing = [face for face in self.rows if face not in self.envelopes]
        if self.layout.kind != "camera" or not missing:
            return None
        if self.recipe.name is None:
            return Fault(Reason.UNTAUGHT, "no recipe is chosen; choose one and teach it")
        return Fault(
            Reason.UNTAUGHT,
            f"the recipe {self.recipe.name} is not taught for {', '.join(missing)}; "
            "teach it from a good profile",
        )


def require_classes(recipe: Recipe, model: str, names: list[str]) -> None:
    named = {name for rule in recipe.spec.rules for name in rule.classes}
    named |= {known.class_name for known in recipe.spec.check_bar}
    if unknown := sorted(named - set(names)):
        raise ConfigError(
            f"the recipe {recipe.name} names {', '.join(unknown)}, which the model {model} "
            f"cannot detect (it has {', '.join(names)})"
        )
