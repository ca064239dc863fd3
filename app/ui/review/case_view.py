"""One recorded profile: its verdict and grounds, its map, its marks and its pictures."""

import math
import textwrap
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtWidgets import QWidget

from app.store.case import Case, StoredFrame, read_case
from app.store.marks import Mark, Subject
from app.ui.language import tr
from app.ui.picture import Box, Picture
from app.ui.profile_map import Plan, ProfileMap
from app.ui.review.facts import facts, is_serious, mark_texts, overrides, plan_of, why
from app.ui.shell import Shell
from app.ui.theme import LINE, MARK, VERDICT_COLOURS
from app.ui.widgets import Line, Table, column, holder, label, restyle, row
from app.ui.words import DOT, time_text, verdict_text
from app.verdict import Verdict
from camera.images import Image, ImageError, read_image

_LISTED = 300
_NEAR_PX = 12


class CaseView(QWidget):
    shown = Signal()
    """Another profile, mark or frame is on the screen, or is on its way there."""

    def __init__(self, shell: Shell, on_problem: Callable[[str], object]) -> None:
        super().__init__()
        self._database, self.lane = shell.database, shell.lane(self, on_problem)
        self.case: Case | None = None
        self.frame: StoredFrame | None = None
        self.draft: Box | None = None
        """A box that is being drawn."""
        self.with_traces = False
        self._subject: Subject | None = None
        self._file: Path | None = None
        self.verdict, self.title = label(role="heading"), Line(role="heading")
        self.reason, self.override = label(wrap=True), Line(role="warning")
        self.facts, self.tags = Line(role="caption"), Line(role="caption")
        self.map, self.picture, self.caption = ProfileMap(30), Picture(), Line(role="caption")
        self.table = Table([tr("Class"), tr("Score"), tr("Size"), tr("Status")], stretching=0)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.side = column((self.table, 1), spacing=6)
        heading = (
            row(self.verdict, (self.title, 1)),
            self.reason,
            self.facts,
            self.tags,
            self.override,
        )
        pictured = column(self.map, (self.picture, 1), self.caption, spacing=2)
        body = row((pictured, 1), holder(self.side, width_px=390))
        self.setLayout(column(*heading, (body, 1), spacing=3))
        self.picture.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFocusProxy(self.picture)
        self.table.cellPressed.connect(lambda place, _: self.select(self.marks[place]))
        self.map.clicked.connect(self._go_to)
        self.picture.clicked.connect(self._pick)
        self.clear()

    @property
    def marks(self) -> list[Mark]:
        every = self.case.marks if self.case else []
        return [mark for mark in every if self.with_traces or mark.review or not mark.is_trace][
            :_LISTED
        ]

    @property
    def mark(self) -> Mark | None:
        return next((mark for mark in self.marks if mark.subject == self._subject), None)

    def clear(self) -> None:
        self.case = self.frame = self._subject = self._file = None
        for text in (self.title, self.reason, self.facts, self.tags, self.caption):
            text.clear()
        self.verdict.hide()
        self.override.hide()
        self.table.show_rows([])
        self.map.show_plan(Plan())
        self.picture.show_text(tr("No profile is selected"))
        self.lane.latest(lambda: None, lambda _: None)
        self.shown.emit()

    def open(self, profile_id: int) -> None:
        self.case = None
        self.lane.latest(partial(read_case, self._database, profile_id), self._opened)

    def select(self, mark: Mark | None) -> None:
        if case := self.case:
            self._subject = mark.subject if mark else None
            frame = case.frame_of(mark) if mark else next(iter(case.frames), None)
            self._show_frame(frame, zoomed=True)

    def step_mark(self, step: int) -> None:
        if marks := self.marks:
            place = marks.index(self.mark) + step if self.mark else 0
            self.select(marks[place % len(marks)])

    def step_frame(self, step: int) -> bool:
        """False at the end."""
        frames = self.case.frames if self.case else []
        place = frames.index(self.frame) + step if self.frame in frames else 0
        if found := 0 <= place < len(frames):
            self.turn_to(frames[place])
        return found

    def turn_to(self, frame: StoredFrame | None) -> None:
        """None is the overview. Keys must not judge a mark that is no longer on the screen."""
        if self.case:
            if not (frame and self.mark and frame.box_px(self.mark.defect)):
                self._subject = None
            self._show_frame(frame, zoomed=False)

    def redraw(self) -> None:
        """After a change to `case`, `draft` or `with_traces`."""
        if not (case := self.case):
            return
        record, marks, mark, frame = case.record, self.marks, self.mark, self.frame
        verdict = Verdict(record["final_verdict"])
        self.verdict.setText(verdict_text(verdict))
        restyle(self.verdict, f"background: {VERDICT_COLOURS[verdict]}; padding: 3px 10px;")
        self.verdict.show()
        check_bar = [tr("Check bar")] * record["check_bar"]
        self.title.setText(
            DOT.join([*check_bar, record["part_id"], time_text(record["started_at"]), why(case)])
        )
        self.reason.setText(textwrap.shorten(record["reason"], 320, placeholder="…"))
        told = [f"{title} {text}" for title, text in facts(case).items()]
        self.facts.setText(DOT.join(told[:2]))
        self.tags.setText(DOT.join(told[2:]))
        self.override.setText("".join(overrides(case)[-1:]))
        self.override.setVisible(bool(record["overrides"]))
        columns = ("class", "score", "size", "status")
        self.table.show_rows([[texts[key] for key in columns] for texts in map(mark_texts, marks)])
        self.table.select(marks.index(mark) if mark else -1)
        stretch = (frame.face, frame.along_mm) if frame else None
        self.map.show_plan(
            replace(plan_of(case, marks), selected=mark.defect if mark else None, shown=stretch)
        )
        self.caption.setText(DOT.join(self._captions(case)))
        self.picture.boxes = [*filter(None, [self.draft]), *self._boxes()]
        self.picture.update()

    def _opened(self, case: Case) -> None:
        self.case = case
        marks = self.marks
        self.select(next((mark for mark in marks if not mark.review), next(iter(marks), None)))

    def _show_frame(self, frame: StoredFrame | None, zoomed: bool) -> None:
        self.frame, self.draft = frame, None
        file = frame.path if frame else self._evidence_file()
        mark = self.mark

        def show(image: Image | None) -> None:
            self._file = file
            if image is None:
                self.frame = None
                self.picture.show_text(tr("No picture is kept"))
            else:
                self.picture.show_image(image)
                self.picture.look_at(
                    frame.box_px(mark.defect) if frame and mark and zoomed else None
                )
            self.redraw()
            self.shown.emit()

        image = self.picture.image if file == self._file else None
        self.lane.latest(lambda: _read(file) if image is None else image, show)

    def _evidence_file(self) -> Path | None:
        record = self.case.record if self.case else {}
        crops = (found["crop"] for found in record["defects"] if found["id"] == self._subject)
        name = next(crops, None) or record["overview"]
        return Path(name) if name else None

    def _captions(self, case: Case) -> list[str]:
        mark = self.mark
        about = [mark_texts(mark)[key] for key in ("place", "rule")] if mark else []
        if not (frame := self.frame):
            kind = tr("Crop") if mark else tr("Overview")
            return [
                kind,
                *[tr("no full frames are kept")] * (not case.frames),
                *filter(None, about),
            ]
        place = tr("Frame {n} of {all}").format(
            n=case.frames.index(frame) + 1, all=len(case.frames)
        )
        states = {"★ " + tr("pinned"): case.pinned, "✔ " + tr("reviewed"): case.looked_at}
        return [
            place,
            *(text for text, ids in states.items() if frame.id in ids),
            *filter(None, about),
        ]

    def _boxes(self) -> list[Box]:
        boxes = []
        for mark in self.marks if self.frame else ():
            if self.frame and (xyxy := self.frame.box_px(mark.defect)):
                texts, colour = mark_texts(mark), MARK if is_serious(mark) else LINE
                text = f"{texts['class']}  {texts['status']}"
                boxes.append(
                    Box(xyxy, text, colour, mark.subject == self._subject, not mark.stands)
                )
        return sorted(boxes, key=lambda box: not box.bold)

    def _go_to(self, face: str, along_mm: float) -> None:
        frames = [frame for frame in self.case.frames if frame.face == face] if self.case else []
        if frames:
            self.turn_to(min(frames, key=lambda frame: abs(sum(frame.along_mm) / 2 - along_mm)))

    def _pick(self, point: QPointF) -> None:
        def hit(mark: Mark) -> bool:
            xyxy = self.frame.box_px(mark.defect) if self.frame else None
            x0, y0, x1, y1 = xyxy or (-math.inf,) * 4
            return (
                x0 - _NEAR_PX <= point.x() <= x1 + _NEAR_PX
                and y0 - _NEAR_PX <= point.y() <= y1 + _NEAR_PX
            )

        if self.draft is None and (hits := list(filter(hit, self.marks))):
            self._subject = min(hits, key=lambda mark: mark.defect.size_mm).subject
            self.redraw()
            self.shown.emit()


def _read(file: Path | None) -> Image | None:
    try:
        return read_image(file) if file else None
    except ImageError:
        return None
