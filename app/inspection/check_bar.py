"""Whether the known defective bar came out as it should."""

from collections.abc import Sequence

from app.inspection.defect import Defect, Outcome
from app.inspection.recipes.recipe import KnownDefect
from camera.faults import Fault, Reason


def missed(known: Sequence[KnownDefect], found: Sequence[Defect]) -> Fault | None:
    """Each known defect needs a detection of its own, and the bar must earn a reject."""
    unused, lacking = list(found), []
    for wanted in sorted(known, key=lambda wanted: (wanted.at_mm is None, wanted.face is None)):
        if match := next((defect for defect in unused if _is(defect, wanted)), None):
            unused.remove(match)
        else:
            face = f" on {wanted.face}" if wanted.face else ""
            place = "" if wanted.at_mm is None else f" at {wanted.at_mm:g} mm"
            lacking.append(wanted.class_name + face + place)
    if lacking:
        return Fault(Reason.CHECK_BAR, f"missed on the check bar: {', '.join(lacking)}")
    if not any(defect.outcome is Outcome.REJECT for defect in found):
        return Fault(Reason.CHECK_BAR, "no defect of the check bar rejects it")
    return None


def _is(defect: Defect, wanted: KnownDefect) -> bool:
    low, high = defect.along_mm
    near = wanted.at_mm is None or low - wanted.within_mm <= wanted.at_mm <= high + wanted.within_mm
    return near and defect.class_name == wanted.class_name and wanted.face in (None, defect.face)
