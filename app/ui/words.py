"""The station's terms in the reader's language. Records keep their own text, in English."""

import math
from collections import Counter
from datetime import datetime

from app.inspection.defect import Defect, Outcome
from app.store.figures import share_passed
from app.store.marks import Action, Mark
from app.ui.causes import title
from app.ui.language import class_label, tr
from app.ui.theme import VERDICT_COLOURS
from app.ui.widgets import Cell
from app.verdict import Verdict
from camera.faults import Reason

DOT = "  ·  "


def verdict_text(verdict: Verdict) -> str:
    return {
        Verdict.PASS: "✔ " + tr("PASS"),
        Verdict.REJECT: "✖ " + tr("REJECT"),
        Verdict.UNINSPECTED: "▲ " + tr("UNINSPECTED"),
    }[verdict]


def verdict_cell(verdict: Verdict) -> Cell:
    return verdict_text(verdict), None if verdict is Verdict.PASS else VERDICT_COLOURS[verdict]


def source_text(source: str) -> str:
    return {"camera": tr("Cameras"), "simulated": tr("Simulated"), "replay": tr("Replay")}[source]


def size_text(defect: Defect) -> str:
    return f"{defect.size_mm:.1f} mm"


def place_text(defect: Defect) -> str:
    along_mm = f"{max(defect.along_mm[0], 0):.0f}"
    return tr("{face} at {mm} mm").format(face=defect.face, mm=along_mm) if defect.face else ""


def headline(verdict: Verdict, code: int, deciding: Defect | None) -> str:
    """Why, in a few words."""
    if verdict is Verdict.PASS:
        return tr("Within limits") if deciding else tr("No defect found")
    if verdict is Verdict.REJECT and deciding:
        facts = (class_label(deciding.class_name), size_text(deciding), place_text(deciding))
        return ", ".join(facts[: 3 if deciding.face else 1])
    return title(Reason(code))


def status_text(mark: Mark) -> str:
    """What an engineer made of it, or else the recipe."""
    if mark.review:
        return {
            Action.CONFIRMED: "✔ " + tr("confirmed"),
            Action.FALSE_ALARM: "✖ " + tr("false alarm"),
            Action.CHANGED: "✔ " + tr("changed"),
            Action.DRAWN: "✔ " + tr("drawn"),
        }[mark.review.action]
    return {
        Outcome.REJECT: tr("rejects"),
        Outcome.TOLERATED: tr("tolerated"),
        Outcome.IGNORED: tr("ignored"),
        Outcome.TRIMMED: tr("trimmed"),
        None: tr("trace") if mark.is_trace else tr("rejects"),
    }[mark.defect.outcome]


def count_texts(counts: Counter[Verdict]) -> dict[str, str]:
    share = share_passed(counts)
    return {
        tr("Passed"): f"{counts[Verdict.PASS]:,}",
        tr("Rejected"): f"{counts[Verdict.REJECT]:,}",
        tr("Uninspected"): f"{counts[Verdict.UNINSPECTED]:,}",
        tr("Yield"): "-" if share is None else f"{math.floor(1000 * share) / 10:g}%",
    }


def time_text(moment: datetime | str) -> str:
    local = (datetime.fromisoformat(moment) if isinstance(moment, str) else moment).astimezone()
    return f"{local:%Y-%m-%d %H:%M:%S}"


def recipe_text(name: str | None) -> str:
    return name or tr("No recipe: any defect rejects")
