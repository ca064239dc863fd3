"""What recorded profiles would have come to under a draft recipe. Nothing is changed."""

from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import select

from app.inspection.defect import Defect
from app.inspection.grading import ALSO, judge
from app.inspection.recipes.recipe import Recipe
from app.jobs import OnProgress
from app.store.database import Database
from app.store.filter import Filter, batches
from app.store.marks import read_marks, read_reviews, reviewed
from app.store.tables import ProfileRow, VerdictRow
from app.verdict import Grade, Verdict
from camera.faults import Fault, Reason

CHANGES_LISTED = 200
_RECORDED_FAULT = Fault(Reason.NONE, "it had a fault")


@dataclass(frozen=True)
class Change:
    id: int
    part_id: str
    before: Verdict
    after: Grade
    confirmed: bool
    """Whether an engineer has found a real defect on it."""


@dataclass
class Regrading:
    before: Counter[Verdict] = field(default_factory=Counter)
    after: Counter[Verdict] = field(default_factory=Counter)
    newly_passed: int = 0
    newly_failed: int = 0
    confirmed_passed: int = 0
    unmeasured: int = 0
    """Profiles that were recorded without millimetres, and are left out."""
    changes: list[Change] = field(default_factory=list)
    """The first few, with those that would now pass ahead of the rest."""


def margin_of(calibration: Mapping[str, Any] | None) -> float:
    """How far a recorded profile's ends may lie inside the metal."""
    line = (calibration or {}).get("line", {})
    return 0 if line.get("ends") == "count" else float(line.get("margin_mm", 0))


def regrade(data_dir: Path, wanted: Filter, draft: Recipe, on_progress: OnProgress) -> Regrading:
    """From what the detector reported, traces included. Reviews do not alter a verdict here."""
    result = Regrading()
    columns = ProfileRow.__table__.c["id", "part_id", "thresholds", "calibration"]
    query = select(*columns, VerdictRow).join_from(ProfileRow, VerdictRow).order_by(ProfileRow.id)
    with closing(Database.existing(data_dir)) as database:
        for connection, ids, done in batches(database, wanted.for_figures()):
            on_progress(done)
            marks, reviews = read_marks(connection, ids), read_reviews(connection, ids)
            for row in connection.execute(query.where(ProfileRow.id.in_(ids))):
                if row.length_mm is None:
                    result.unmeasured += 1
                    continue
                grade = _grade(row, [mark.defect for mark in marks[row.id]], draft)
                judged = reviewed(marks[row.id], reviews[row.id])
                confirmed = any(mark.review and mark.stands for mark in judged)
                _count(result, Change(row.id, row.part_id, Verdict(row.verdict), grade, confirmed))
    result.changes.sort(key=lambda change: change.after.verdict is not Verdict.PASS)
    return result


def _grade(row: Any, defects: list[Defect], draft: Recipe) -> Grade:
    inspected = [defect for defect in defects if _in_band(defect, draft)]
    judgement = judge(inspected, row.length_mm, draft, row.thresholds, margin_of(row.calibration))
    faulty = row.verdict == Verdict.UNINSPECTED or ALSO in row.reason
    return judgement.grade([_RECORDED_FAULT] * faulty)


def _in_band(defect: Defect, draft: Recipe) -> bool:
    band_mm, wander_mm = draft.face(defect.face).band_mm, draft.wander_mm(defect.face)
    top_mm, bottom_mm = defect.across_mm
    return not band_mm or (bottom_mm > band_mm[0] - wander_mm and top_mm < band_mm[1] + wander_mm)


def _count(result: Regrading, change: Change) -> None:
    result.before[change.before] += 1
    result.after[change.after.verdict] += 1
    passes = change.after.verdict is Verdict.PASS
    if passes == (change.before is Verdict.PASS):
        return
    result.newly_passed += passes
    result.newly_failed += not passes
    result.confirmed_passed += passes and change.confirmed
    if (result.newly_passed if passes else result.newly_failed) <= CHANGES_LISTED:
        result.changes.append(change)
