"""A recorded profile in words and as a map, for the screen and for its report."""

from collections.abc import Sequence

from app.inspection.defect import Outcome
from app.store.case import Case
from app.store.marks import Mark
from app.ui.language import class_label, tr
from app.ui.profile_map import Lane, Plan
from app.ui.words import (
    headline,
    place_text,
    size_text,
    source_text,
    status_text,
    time_text,
    verdict_text,
)
from app.verdict import Verdict
from camera.frame import DEFAULT_FACE


def why(case: Case) -> str:
    deciding = next((mark.defect for mark in case.recorded if not mark.is_trace), None)
    return headline(Verdict(case.record["verdict"]), case.record["code"] or 0, deciding)


def facts(case: Case) -> dict[str, str]:
    record = case.record
    recipe = record["recipe"] and f"{record['recipe']} v{record['recipe_version']}"
    known = {
        tr("Recipe"): recipe or tr("none"),
        tr("Model"): record["model"],
        tr("Lot"): record["lot"],
        tr("Die"): record["die"],
        tr("Order"): record["order"],
        tr("Shift"): record["shift"],
        tr("Source"): source_text(record["source"]),
        tr("Record"): str(record["id"]),
    }
    return {title: text for title, text in known.items() if text}


def overrides(case: Case) -> list[str]:
    text = tr("Overridden from {old} to {new} by {who}, {time}: {why}")
    verdicts = [case.record["verdict"], *(each["verdict"] for each in case.record["overrides"])]
    names = [verdict_text(Verdict(verdict))[2:] for verdict in verdicts]
    return [
        text.format(old=old, new=new, who=each["who"], time=time_text(each["at"]), why=each["why"])
        for old, new, each in zip(names, names[1:], case.record["overrides"], strict=False)
    ]


def mark_texts(mark: Mark) -> dict[str, str]:
    defect = mark.defect
    return {
        "class": class_label(defect.class_name),
        "score": f"{defect.score:.2f}" if mark.recorded else "",
        "size": size_text(defect) if defect.face else "",
        "place": place_text(defect),
        "status": status_text(mark),
        "rule": defect.rule or "",
    }


def plan_of(case: Case, marks: Sequence[Mark]) -> Plan:
    """A lane is as wide as its frames were, if any is left to tell."""
    length_mm = case.record["length_mm"] or 0
    faces = (case.record["calibration"] or {}).get("faces", [DEFAULT_FACE])
    across_mm = dict.fromkeys(faces, 1.0)
    reaches = [(frame.face, frame.wh[1] * frame.mm_per_px) for frame in case.frames]
    for face, mm in reaches or ((m.defect.face, 1.2 * m.defect.across_mm[1]) for m in case.marks):
        if face in across_mm:
            across_mm[face] = max(across_mm[face], mm)
    lanes = {face: Lane(mm, length_mm) for face, mm in across_mm.items()}
    rejecting = [mark.defect for mark in marks if is_serious(mark)]
    return Plan(length_mm, lanes, rejecting, [m.defect for m in marks if not is_serious(m)])


def is_serious(mark: Mark) -> bool:
    return mark.stands and (bool(mark.review) or mark.defect.outcome in (Outcome.REJECT, None))
