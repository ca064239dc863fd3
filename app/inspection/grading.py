"""From a profile's defects and faults to its verdict, by its recipe's rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from app.inspection.defect import Defect, Outcome
from app.inspection.recipes.recipe import Recipe, Rule, floor
from app.verdict import Grade, Verdict, and_more
from camera.faults import Fault, Reason

ALSO = "; also "
"""In a reject's reason, what stands before its faults."""
_METRE_MM = 1000
_FAULTS_NAMED = 3
_SEVERITY = {outcome: rank for rank, outcome in enumerate(Outcome)}


@dataclass(frozen=True)
class _Ruling:
    outcome: Outcome
    text: str
    code: Reason = Reason.NONE


@dataclass(frozen=True)
class Judgement:
    """What the rules make of a profile's defects, before its faults are considered."""

    defects: list[Defect]
    """The deciding one first."""
    code: Reason
    worst_class: int
    faults: list[Fault]

    def grade(self, faults: Sequence[Fault]) -> Grade:
        """A reject stands whatever else went wrong. Otherwise any fault leaves it uninspected."""
        faults = [*faults, *self.faults]
        rejects = sum(defect.outcome is Outcome.REJECT for defect in self.defects)
        counted = rejects + sum(defect.outcome is Outcome.TOLERATED for defect in self.defects)
        fault_text = "; ".join(fault.text for fault in faults[:_FAULTS_NAMED])
        fault_text += and_more(len(faults) - _FAULTS_NAMED, "fault")
        if rejects:
            worst = self.defects[0]
            reason = f"{_described(worst)}: {worst.rule}{and_more(rejects - 1, 'defect')}"
            reason += (ALSO + fault_text) * bool(faults)
            return Grade(Verdict.REJECT, reason, self.code, counted, self.worst_class)
        if faults:
            return Grade(Verdict.UNINSPECTED, fault_text, faults[0].reason, counted)
        if not self.defects:
            return Grade(Verdict.PASS, "no defect found")
        worst, others = self.defects[0], and_more(len(self.defects) - 1, "defect")
        reason = f"within limits: {_described(worst)}: {worst.rule}{others}"
        return Grade(Verdict.PASS, reason, Reason.NONE, counted, self.worst_class * bool(counted))


def judge(
    defects: Sequence[Defect],
    length_mm: float,
    recipe: Recipe,
    thresholds: Mapping[str, float],
    margin_mm: float = 0,
) -> Judgement:
    """`thresholds` holds the model's classes in order, and their floors where no rule sets one.

    `margin_mm` is how far the true ends may lie from where they were reported.
    A defect that touches several zones is judged in each, and its worst outcome stands.
    """
    spec = recipe.spec
    rulings: list[list[_Ruling]] = [[] for _ in defects]
    counted: dict[Rule, dict[int, Defect]] = {}
    for index, defect in enumerate(defects):
        if trim := _trimmed(defect, length_mm, max(margin_mm, 0), recipe):
            rulings[index].append(trim)
            continue
        (top_mm, bottom_mm), wander_mm = defect.across_mm, recipe.wander_mm(defect.face)
        for zone in spec.zones_at(defect.face, max(top_mm - wander_mm, 0), bottom_mm + wander_mm):
            rule = spec.rule(defect.class_name, zone)
            ruling = _ruling(defect, rule, floor(rule, thresholds[defect.class_name]), zone, recipe)
            rulings[index].append(ruling)
            if rule and _SEVERITY[ruling.outcome] <= _SEVERITY[Outcome.TOLERATED]:
                counted.setdefault(rule, {})[index] = defect
    for rule, candidates in counted.items():
        for index, ruling in _too_many(rule, candidates).items():
            rulings[index].append(ruling)
    worst = [min(found, key=lambda ruling: _SEVERITY[ruling.outcome]) for found in rulings]
    ranked = sorted(
        zip(defects, worst, strict=True),
        key=lambda pair: (_SEVERITY[pair[1].outcome], -pair[0].score),
    )
    return Judgement(
        [replace(defect, outcome=ruling.outcome, rule=ruling.text) for defect, ruling in ranked],
        ranked[0][1].code if ranked else Reason.NONE,
        list(thresholds).index(ranked[0][0].class_name) + 1 if ranked else 0,
        _length_faults(length_mm, recipe),
    )


def _described(defect: Defect) -> str:
    return (
        f"{defect.class_name}, {defect.size_mm:.1f} mm, score {defect.score:.2f}, "
        f"on {defect.face} at {max(defect.along_mm[0], 0):.0f} mm"
    )


def _trimmed(defect: Defect, length_mm: float, margin_mm: float, recipe: Recipe) -> _Ruling | None:
    lead_mm, tail_mm = recipe.spec.trim_lead_mm, recipe.spec.trim_tail_mm
    if lead_mm and defect.along_mm[1] <= lead_mm - margin_mm:
        return _Ruling(Outcome.TRIMMED, f"inside the {lead_mm:g} mm trimmed off the leading end")
    if tail_mm and defect.along_mm[0] >= length_mm - tail_mm + margin_mm:
        return _Ruling(Outcome.TRIMMED, f"inside the {tail_mm:g} mm trimmed off the trailing end")
    return None


def _ruling(
    defect: Defect, rule: Rule | None, min_score: float, zone: str | None, recipe: Recipe
) -> _Ruling:
    where = f" in zone {zone}" if zone else ""
    if defect.score < min_score:
        return _Ruling(Outcome.IGNORED, f"under the score floor of {min_score:g}{where}")
    if rule is None:
        text = f"no rule tolerates this class{where}" if recipe.name else "any defect rejects"
        return _Ruling(Outcome.REJECT, text, Reason.NO_RULE)
    if defect.size_mm < rule.ignore_below_mm:
        return _Ruling(Outcome.IGNORED, f"ignored below {rule.ignore_below_mm:g} mm{where}")
    if not rule.tolerates:
        size = f"rejects from {rule.ignore_below_mm:g} mm" if rule.ignore_below_mm else ""
        return _Ruling(
            Outcome.REJECT, f"this class {size or 'always rejects'}{where}", Reason.DEFECT
        )
    if rule.reject_above_mm is not None and defect.size_mm > rule.reject_above_mm:
        text = f"larger than the limit of {rule.reject_above_mm:g} mm{where}"
        return _Ruling(Outcome.REJECT, text, Reason.TOO_LARGE)
    return _Ruling(Outcome.TOLERATED, f"tolerated{where}")


def _too_many(rule: Rule, defects: Mapping[int, Defect]) -> dict[int, _Ruling]:
    """The defects that touch the most crowded metre, if it holds too many."""
    if rule.max_per_metre is None:
        return {}
    starts, ends = np.array([defect.along_mm for defect in defects.values()]).T
    touching = np.searchsorted(np.sort(starts), ends + _METRE_MM, "right")
    touching -= np.searchsorted(np.sort(ends), ends, "left")
    if touching.max() <= rule.max_per_metre:
        return {}
    from_mm = ends[touching.argmax()]
    text = f"one of {touching.max()} within a metre, where the limit is {rule.max_per_metre}"
    ruling = _Ruling(
        Outcome.REJECT, text + f" in zone {rule.zone}" * bool(rule.zone), Reason.TOO_MANY
    )
    inside = (ends >= from_mm) & (starts <= from_mm + _METRE_MM)
    return dict.fromkeys(np.array(list(defects))[inside].tolist(), ruling)


def _length_faults(length_mm: float, recipe: Recipe) -> list[Fault]:
    spec = recipe.spec
    least_mm = max(spec.min_length_mm, spec.trim_lead_mm + spec.trim_tail_mm)
    text = f"only {length_mm:.0f} mm were seen, and the recipe needs {least_mm:g} mm"
    return [Fault(Reason.LENGTH, text)] if length_mm < least_mm else []
