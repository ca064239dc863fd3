"""What the two reports say."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from app.inspection.evidence import shrunk
from app.store.browsing import PAGE, read_page
from app.store.case import Case
from app.store.database import Database
from app.store.figures import read_figures
from app.store.filter import Filter
from app.ui.causes import title
from app.ui.charts import Charts
from app.ui.language import class_label, tr
from app.ui.picture import as_qimage
from app.ui.profile_map import ProfileMap
from app.ui.review.facts import facts, mark_texts, overrides, plan_of, why
from app.ui.words import count_texts, source_text, time_text, verdict_text
from app.verdict import Verdict
from camera.faults import Reason
from camera.images import ImageError, read_image

_CROPS, _DEFECTS = 12, 200
_SHARPNESS = 2


@dataclass
class Contents:
    title: str
    lead: str
    facts: dict[str, str]
    notes: list[str] = field(default_factory=list)
    pictures: list[QImage] = field(default_factory=list)
    table_title: str = ""
    table: Sequence[Sequence[str]] = ()
    """The headings first."""
    crops: list[tuple[str, QImage]] = field(default_factory=list)


def of_profile(case: Case, namesakes: int) -> Contents:
    record, marks = case.record, [mark for mark in case.marks if mark.review or not mark.is_trace]
    told = {tr("Time"): time_text(record["started_at"]), tr("Reason"): record["reason"]}
    length = {tr("Length"): f"{record['length_mm']:.0f} mm"} if record["length_mm"] else {}
    contents = Contents(
        tr("Profile {part_id}").format(part_id=record["part_id"]),
        verdict_text(Verdict(record["final_verdict"]))
        + f": {why(case)}" * (not record["overrides"]),
        told | length | facts(case),
        [
            *_not_production(record["source"]),
            *[tr("Check bar")] * record["check_bar"],
            *overrides(case),
        ],
    )
    if namesakes:
        contents.notes.append(tr("Earlier records with this part id: {n}").format(n=namesakes))
    profile_map = ProfileMap(lane_px=50)
    profile_map.show_plan(plan_of(case, marks))
    overview = _read(record["overview"], 1600)
    contents.pictures = [_drawn(profile_map, 800, profile_map.height()), *filter(None, [overview])]
    if marks:
        contents.table_title = _first_of(tr("Defects"), _DEFECTS, len(marks))
        headings = ["", tr("Class"), tr("Score"), tr("Size"), tr("Place"), tr("Status"), tr("Rule")]
        rows = ([str(n), *mark_texts(mark).values()] for n, mark in enumerate(marks[:_DEFECTS], 1))
        contents.table = [headings, *rows]
    for number, found in enumerate(record["defects"][:_CROPS], 1):
        if crop := _read(found["crop"], 480):
            contents.crops.append((str(number), crop))
    return contents


def of_selection(database: Database, wanted: Filter) -> Contents:
    wanted = replace(wanted, source=wanted.source or "camera")
    figures, charts = read_figures(database, wanted), Charts()
    charts.show_figures(figures)
    while charts.undrawn:
        charts.undrawn.pop(0)()
    chosen = {
        tr("From"): wanted.since and time_text(wanted.since),
        tr("Until"): wanted.until and time_text(wanted.until),
        tr("Shift"): wanted.shift,
        tr("Lot"): wanted.lot,
        tr("Die"): wanted.die,
        tr("Order"): wanted.order,
        tr("Recipe"): wanted.recipe,
        tr("Verdict"): wanted.verdict and verdict_text(Verdict(wanted.verdict)),
        tr("Class"): wanted.class_name and class_label(wanted.class_name),
        tr("Status"): wanted.status,
        tr("Source"): source_text(wanted.source or ""),
        tr("Overridden"): f"{figures.overridden:,}",
    }
    counts = ",  ".join(f"{name} {text}" for name, text in count_texts(figures.counts).items())
    given = {name: str(text) for name, text in chosen.items() if text}
    contents = Contents(tr("Shift report"), counts, given, _not_production(wanted.source))
    contents.pictures = [_drawn(charts, 900, 560)]
    kinds = [v for v in (Verdict.REJECT, Verdict.UNINSPECTED) if wanted.verdict in (None, v)]
    pages = [read_page(database, replace(wanted, verdict=verdict)) for verdict in kinds]
    failed = sorted((each for page in pages for each in page), key=lambda each: -each.id)
    contents.table_title = tr("Profiles that did not pass, newest first")
    if len(failed) >= PAGE:
        contents.table_title = tr("The last {n} profiles that did not pass").format(n=PAGE)
    contents.table = [[tr("Time"), tr("Part id"), tr("Verdict"), tr("Reason")]] * bool(failed) + [
        [
            *(time_text(each.started_at), each.part_id),
            verdict_text(each.verdict) + " ✎" * each.overridden,
            f"{tr('Check bar')}: " * each.check_bar
            + (", ".join(map(class_label, each.classes)) or title(Reason(each.code))),
        ]
        for each in failed[:PAGE]
    ]
    return contents


def _not_production(source: str | None) -> list[str]:
    return [] if source == "camera" else [f"{source_text(source or '')}: {tr('not production')}"]


def _first_of(what: str, shown: int, count: int) -> str:
    return what if count <= shown else f"{what} ({shown} / {count})"


def _read(file: str | None, longest_px: int) -> QImage | None:
    with suppress(ImageError):
        return as_qimage(shrunk(read_image(Path(file)), longest_px)) if file else None
    return None


def _drawn(widget: QWidget, width: int, height: int) -> QImage:
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widget.resize(width, height)
    widget.show()
    QApplication.processEvents()
    image = QImage(widget.size() * _SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SHARPNESS)
    widget.render(image)
    return image
