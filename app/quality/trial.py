"""Tries a model on a recipe's golden set, beside the model in use."""

import statistics
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np

from app.config import Config
from app.errors import EXPECTED
from app.inspection.defect import Defect, Outcome, named
from app.inspection.detector_process import DetectorInfo, Loader, with_floors
from app.inspection.grading import judge
from app.inspection.recipes.book import RecipeBook
from app.inspection.recipes.recipe import Recipe
from app.inspection.setup import require_classes
from app.jobs import OnProgress
from app.quality.regrading import margin_of
from app.store.case import Case, StoredFrame, pinned_cases
from app.store.database import Database
from camera.images import Image, ImageError, read_image
from models import Detections, Detector


class Concern(StrEnum):
    """Why a swap needs a reason in writing."""

    NO_GOLDEN_REJECTS = "no golden reject"
    LOST_REJECTS = "golden rejects lost"
    MISSED_REJECTS = "golden rejects that both models pass"
    UNREADABLE = "golden frames unreadable"
    OTHER_RECIPES = "other recipes change too"


@dataclass(frozen=True)
class Card:
    info: DetectorInfo
    arch: str
    tile_px: int
    scores: dict[str, Any]


@dataclass
class Showing:
    """How one model did. Defects are named by their frame's id and their place in it."""

    found: set[tuple[int, int]] = field(default_factory=set)
    rejected: set[int] = field(default_factory=set)
    """The frames that it rejects for a real defect."""
    false_marks: int = 0
    false_rejects: int = 0
    times_ms: list[float] = field(default_factory=list)

    @property
    def median_ms(self) -> float | None:
        return statistics.median(self.times_ms) if self.times_ms else None


@dataclass
class Trial:
    file: Path
    recipe: Recipe
    current_file: Path | None
    candidate: DetectorInfo
    current: Showing | None
    """None where the model in use cannot be loaded."""
    new: Showing = field(default_factory=Showing)
    frames: dict[int, str] = field(default_factory=dict)
    """The part id of each golden frame."""
    defects: int = 0
    rejects: set[int] = field(default_factory=set)
    unreadable: int = 0
    other_recipes: Sequence[str] = ()

    @property
    def gained(self) -> int:
        return len(self.new.found - (self.current or Showing()).found)

    @property
    def lost(self) -> int:
        return len((self.current or Showing()).found - self.new.found)

    @property
    def passed_rejects(self) -> set[int]:
        return self.rejects - self.new.rejected

    @property
    def lost_rejects(self) -> set[int]:
        return self.passed_rejects & (self.current.rejected if self.current else self.rejects)

    @property
    def uncovered(self) -> list[str]:
        """The classes that no rule mentions, and that therefore reject."""
        ruled = {name for rule in self.recipe.spec.rules for name in rule.classes}
        return [name for name in self.candidate.names if name not in ruled]

    @property
    def concerns(self) -> list[Concern]:
        raised = {
            Concern.NO_GOLDEN_REJECTS: not self.rejects,
            Concern.LOST_REJECTS: self.lost_rejects,
            Concern.MISSED_REJECTS: self.passed_rejects - self.lost_rejects,
            Concern.UNREADABLE: self.unreadable,
            Concern.OTHER_RECIPES: self.other_recipes,
        }
        return [concern for concern, cause in raised.items() if cause]


def read_card(config: Config, load: Loader, file: Path, on_progress: OnProgress) -> Card:
    detector = load(file, config.detector.device)
    info, manifest = DetectorInfo.of(detector, config.detector.min_score), detector.manifest
    return Card(info, manifest.arch, manifest.tile_px, manifest.scores)


def run_trial(
    config: Config, load: Loader, file: Path, recipe_name: str | None, on_progress: OnProgress
) -> Trial:
    """Raises where the station would refuse the model."""
    book, device, min_score = (
        RecipeBook(config.recipe_folder),
        config.detector.device,
        config.detector.min_score,
    )
    recipe, candidate = book.named(recipe_name), load(file, device)
    require_classes(recipe, candidate.model, candidate.names)
    current_file = recipe.spec.model or config.detector.model
    trial = Trial(file, recipe, current_file, DetectorInfo.of(candidate, min_score), Showing())
    contenders = [(candidate, trial.new)]
    try:
        contenders.append((load(current_file, device), trial.current or Showing()))
    except EXPECTED:
        trial.current = None
    if recipe_name is None:
        trial.other_recipes = [
            other.name or "" for other in book.readable() if not other.spec.model
        ]
    for case, frame, image in _golden(config, trial, on_progress):
        marked = [(mark.defect, box) for mark, box in case.marks_on(frame) if mark.stands]
        truth = Detections.of([box for _, box in marked], [1] * len(marked), [0] * len(marked))
        trial.frames[frame.id] = case.record["part_id"]
        trial.defects += len(marked)
        sure = [replace(defect, score=1) for defect, _ in marked]
        if _rejects(sure, case, recipe, {defect.class_name: 0 for defect in sure}):
            trial.rejects.add(frame.id)
        for detector, showing in contenders:
            _try(detector, min_score, trial, showing, case, frame, image, truth)
    return trial


def _golden(
    config: Config, trial: Trial, on_progress: OnProgress
) -> Iterator[tuple[Case, StoredFrame, Image]]:
    """Simulated frames vouch for a model only on the simulated line."""
    with closing(Database(config.storage.data_dir)) as database:
        cases = pinned_cases(database, trial.recipe.name)
    cases = [c for c in cases if c.record["source"] != "simulated" or config.source == "simulated"]
    frames = [(case, frame) for case in cases for frame in case.frames if frame.id in case.pinned]
    for done, (case, frame) in enumerate(frames):
        on_progress(done / len(frames))
        try:
            yield case, frame, read_image(frame.path)
        except ImageError:
            trial.unreadable += 1


def _try(
    detector: Detector,
    min_score: float | None,
    trial: Trial,
    showing: Showing,
    case: Case,
    frame: StoredFrame,
    image: Image,
    truth: Detections,
) -> None:
    from models.training.metrics import finds

    recipe, thresholds = trial.recipe, DetectorInfo.of(detector, min_score).thresholds
    rows, found = recipe.rows(frame.face, frame.mm_per_px), Detections.of()
    if len(band := image[rows]):
        started = time.perf_counter()
        found = with_floors(detector, recipe.floors(frame.face, thresholds)).detect(band)
        showing.times_ms.append(1000 * (time.perf_counter() - started))
    found = found.shifted(0, rows.start)
    pairs = finds(found, truth)
    real = np.asarray(pairs.any(axis=1))
    showing.found |= {(frame.id, place) for place in np.flatnonzero(pairs.any(axis=0)).tolist()}
    showing.false_marks += int((~real).sum())

    def rejects(some: Detections) -> bool:
        defects = [frame.placed(defect, defect.xyxy) for defect in named(some, detector.names)]
        return _rejects(defects, case, recipe, thresholds)

    if frame.id not in trial.rejects:
        showing.false_rejects += rejects(found)
    elif rejects(found[real]):
        showing.rejected.add(frame.id)


def _rejects(
    defects: Sequence[Defect], case: Case, recipe: Recipe, thresholds: dict[str, float]
) -> bool:
    length_mm, margin_mm = case.record["length_mm"] or np.inf, margin_of(case.record["calibration"])
    judged = judge(defects, length_mm, recipe, thresholds, margin_mm).defects
    return any(defect.outcome is Outcome.REJECT for defect in judged)
