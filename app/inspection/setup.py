"""The recipe and the model in use, and how they are changed."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from app.errors import AppError, ConfigError
from app.inspection.detector_process import DetectorInfo, DetectorProcess
from app.inspection.recipes.book import RecipeBook
from app.inspection.recipes.limits import Envelope
from app.inspection.recipes.recipe import Recipe
from camera.faults import Fault, Reason
from camera.frame import Layout

_RETRY_S = 5.0


@dataclass(frozen=True, eq=False)
class Setup:
    """What a profile is inspected with. It is fixed when the profile starts."""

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
            return Fault(Reason.UNTAUGHT, "no recipe is chosen; set recipe.name and teach it")
        return Fault(
            Reason.UNTAUGHT,
            f"the recipe {self.recipe.name} is not taught for {', '.join(missing)}; "
            "teach it from a good profile",
        )


def require_classes(recipe: Recipe, model: str, names: list[str]) -> None:
    named = {name for rule in recipe.spec.rules for name in rule.classes}
    if unknown := sorted(named - set(names)):
        raise ConfigError(
            f"the recipe {recipe.name} names {', '.join(unknown)}, which the model {model} "
            f"cannot detect (it has {', '.join(names)})"
        )


class Changeover:
    """Keeps a recipe active and its detector running. A refused recipe leaves the old in place."""

    def __init__(
        self,
        book: RecipeBook,
        recipe: Recipe,
        layout: Layout,
        detector_for: Callable[[Path | None], DetectorProcess],
        set_up_source: Callable[[Recipe], None] = lambda recipe: None,
    ) -> None:
        """The source is already set up for `recipe`. `set_up_source` may raise `ConfigError`."""
        self._book, self._layout = book, layout
        self._detector_for, self._set_up_source = detector_for, set_up_source
        self._refused: tuple[int, float, Fault] | None = None
        self._restart_at, self._failure = 0.0, "the detector is restarting"
        self.detector = detector_for(recipe.spec.model)
        with ExitStack() as on_failure:
            on_failure.callback(self.detector.close)
            self.setup = Setup(recipe, self.detector.ensure_running(), layout)
            on_failure.pop_all()

    def recipe_fault(self, requested: int) -> Fault | None:
        if requested in (0, self.setup.recipe.spec.number):
            return None
        if self._refused and self._refused[0] == requested:
            return self._refused[2]
        return Fault(Reason.RECIPE, f"the PLC asks for recipe {requested}, which is not active yet")

    def detector_fault(self) -> Fault | None:
        return None if self.detector.alive else Fault(Reason.DETECTOR, self._failure)

    def follow(self, requested: int) -> None:
        """Activates the recipe that the PLC asks for."""
        refused = self._refused
        waiting = refused and refused[0] == requested and time.monotonic() < refused[1]
        if waiting or not self.recipe_fault(requested):
            return
        try:
            self._activate(self._book.numbered(requested))
            self._refused = None
        except AppError as error:
            fault = Fault(Reason.RECIPE, f"recipe {requested} cannot be used: {error}")
            self._refused = requested, time.monotonic() + _RETRY_S, fault

    def revive(self, now: bool) -> None:
        """Restarts a detector that failed; unless `now`, not soon after a restart failed too."""
        if self.detector.alive or not (now or time.monotonic() >= self._restart_at):
            return
        try:
            info = self.detector.ensure_running()
            if info != self.setup.detector:  # the file has been replaced meanwhile
                self.setup = Setup(self.setup.recipe, info, self._layout)
            self._failure = "the detector is restarting"
        except AppError as error:
            self.detector.close()
            self._restart_at = time.monotonic() + _RETRY_S
            self._failure = f"the detector cannot be restarted: {error}"

    def close(self) -> None:
        self.detector.close()

    def _activate(self, recipe: Recipe) -> None:
        with ExitStack() as on_failure:
            detector = self.detector
            if recipe.spec.model != self.setup.recipe.spec.model or not detector.alive:
                detector = self._detector_for(recipe.spec.model)
                on_failure.callback(detector.close)
            setup = Setup(recipe, detector.ensure_running(), self._layout)
            self._set_up_source(recipe)
            on_failure.pop_all()
        if detector is not self.detector:
            self.detector.close()
        self.detector, self.setup = detector, setup
