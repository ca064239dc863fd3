"""Keeps a recipe active and its detector running, and changes them between profiles."""

import threading
import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from app.errors import AppError
from app.inspection.detector_process import DetectorProcess
from app.inspection.recipes.book import RecipeBook
from app.inspection.recipes.recipe import Recipe
from app.inspection.setup import Setup
from camera.faults import Fault, Reason
from camera.frame import Layout

_RETRY_S = 5.0


@dataclass(frozen=True, eq=False)
class _Offer:
    recipe: Recipe
    detector: DetectorProcess | None
    answers: Fault | None = None
    """What stands until this choice of the operator's is active. Without it, this is a new state
    of a recipe, and counts only if that recipe is active."""


class Changeover:
    """A refused recipe leaves the old in place, and the station not ready.

    Any thread may call `choose` and `renew`, and is the one to wait while a model loads.
    """

    def __init__(
        self,
        book: RecipeBook,
        recipe: Recipe,
        layout: Layout,
        detector_for: Callable[[Path | None], DetectorProcess],
        set_up_source: Callable[[Recipe], None] = lambda recipe: None,
        default_model: Path | None = None,
    ) -> None:
        """The source is already set up for `recipe`. `set_up_source` may raise `ConfigError`."""
        self._book, self._layout, self.default_model = book, layout, default_model
        self._detector_for, self._set_up_source = detector_for, set_up_source
        self._refused: tuple[int, float, Fault] | None = None
        self._unchosen: Fault | None = None
        self._unrenewed: Fault | None = None
        self._waiting: Fault | None = None
        self._offers: deque[_Offer] = deque()
        self._offering, self._closed = threading.Lock(), False
        self._retired: list[DetectorProcess] = []
        self._restart_at, self._failure = 0.0, "the detector is restarting"
        self.detector = detector_for(self._model(recipe))
        with ExitStack() as on_failure:
            on_failure.callback(self.detector.close)
            self.setup = Setup(recipe, self.detector.ensure_running(), layout)
            on_failure.pop_all()

    def recipe_fault(self, requested: int) -> Fault | None:
        if requested in (0, self.setup.recipe.spec.number):
            return (None if requested else self._unchosen) or self._waiting or self._unrenewed
        if self._refused and self._refused[0] == requested:
            return self._refused[2]
        return Fault(Reason.RECIPE, f"the PLC asks for recipe {requested}, which is not active yet")

    def detector_fault(self) -> Fault | None:
        return None if self.detector.alive else Fault(Reason.DETECTOR, self._failure)

    def choose(self, name: str | None) -> None:
        """The operator's recipe, which counts while the PLC asks for none."""
        pending = Fault(Reason.RECIPE, f"the recipe {name or 'none'} is not active yet")
        self._unchosen = pending
        try:
            recipe = self._book.named(name)
            self._offer(_Offer(recipe, self._loaded(recipe), pending))
        except AppError as error:
            self._unchosen = _refusal(name, error)

    def renew(self, recipe: Recipe, detector: DetectorProcess | None = None) -> None:
        """An edit of a recipe, or a running `detector` with its new model, which is taken over."""
        if not detector and recipe.name == self.setup.recipe.name:
            detector = self._loaded(recipe)
        self._offer(_Offer(recipe, detector))

    def take_offers(self, requested: int, idle: bool) -> None:
        """New rules and models hold from the next profile; anything else waits for `idle`."""
        self._waiting = None
        while self._offers:
            offer, active = self._offers[0], self.setup.recipe
            name = offer.recipe.name
            wanted = not requested if offer.answers else name == active.name
            if wanted and offer.recipe.key != active.key and not idle:
                self._waiting = Fault(Reason.RECIPE, "the recipe changes once the line is clear")
                return
            self._offers.popleft()
            self._retired += filter(None, [offer.detector])
            refusal = None
            try:
                if wanted:
                    self._activate(offer.recipe, offer.detector)
                    self._unrenewed = None
            except AppError as error:
                refusal = _refusal(name, error)
            if not offer.answers:
                self._unrenewed = refusal or self._unrenewed
            elif self._unchosen is offer.answers:  # and no later choice has taken its place
                self._unchosen = refusal

    def follow(self, requested: int) -> None:
        """Activates the recipe that the PLC asks for."""
        refused = self._refused
        waiting = refused and refused[0] == requested and time.monotonic() < refused[1]
        if waiting or requested in (0, self.setup.recipe.spec.number):
            return
        try:
            self._activate(self._book.numbered(requested))
            self._refused = self._unchosen = self._unrenewed = None
        except AppError as error:
            self._refused = requested, time.monotonic() + _RETRY_S, _refusal(requested, error)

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

    def retire(self, in_use: Collection[DetectorProcess]) -> None:
        """A profile finishes with the model that it started with."""
        for detector in [old for old in self._retired if old not in in_use]:
            self._retired.remove(detector)
            if detector is not self.detector:
                detector.close()

    def close(self) -> None:
        with self._offering:
            self._closed = True
        offered = (offer.detector for offer in self._offers)
        for detector in filter(None, (self.detector, *self._retired, *offered)):
            detector.close()

    def _model(self, recipe: Recipe) -> Path | None:
        return recipe.spec.model or self.default_model

    def _loaded(self, recipe: Recipe) -> DetectorProcess | None:
        """None where the running detector has the recipe's model."""
        if self._model(recipe) == self.detector.model and self.detector.alive:
            return None
        detector = self._detector_for(self._model(recipe))
        detector.ensure_running()
        return detector

    def _offer(self, offer: _Offer) -> None:
        with self._offering:
            if not self._closed:
                self._offers.append(offer)
            elif offer.detector:
                offer.detector.close()

    def _activate(self, recipe: Recipe, offered: DetectorProcess | None = None) -> None:
        detector = offered or self._loaded(recipe) or self.detector
        self._retired += [detector, self.detector]
        setup = Setup(recipe, detector.ensure_running(), self._layout)
        self._set_up_source(recipe)
        self.detector, self.setup = detector, setup


def _refusal(recipe: object, error: AppError) -> Fault:
    return Fault(Reason.RECIPE, f"recipe {recipe} cannot be used: {error}")
