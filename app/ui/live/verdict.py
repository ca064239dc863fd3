"""The last verdict, readable from across the line."""

import textwrap
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from app.inspection.runner import Phase, Runner
from app.ui.causes import title
from app.ui.language import tr
from app.ui.theme import AMBER, PANEL, VERDICT_COLOURS
from app.ui.widgets import Line, column, label
from app.ui.words import headline, verdict_text
from app.verdict import Verdict
from camera.faults import Reason

_TRIAL_PX = 100


@dataclass(frozen=True)
class Standing:
    word: str
    reason: str
    colour: str = PANEL
    part: str = ""
    detail: str = ""


def standing(runner: Runner) -> Standing:
    """An old pass must not stand on a station that can pass nothing."""
    state, nothing = runner.state, tr("Nothing is being inspected")
    if runner.phase is Phase.STARTING:
        return Standing(tr("STARTING"), nothing)
    if state is None or not (runner.phase is Phase.RUNNING or runner.ran_out):
        cause = textwrap.shorten(str(runner.error or ""), 240, placeholder="…")
        return Standing(tr("STOPPED"), nothing, AMBER if runner.error else PANEL, detail=cause)
    if runner.hung:
        return Standing(tr("NOT READY"), tr("The station is not answering"), AMBER)
    last = state.last
    if state.faults and (last is None or last.grade.verdict is Verdict.PASS):
        return Standing(tr("NOT READY"), title(state.faults[0].reason), AMBER)
    if last is None:
        return Standing(tr("WAITING"), tr("No profile has been inspected yet"))
    grade, deciding = last.grade, next(iter(last.defects), None)
    reason = headline(grade.verdict, grade.code, deciding)
    detail = title(grade.code) if grade.verdict is Verdict.REJECT else ""
    if grade.verdict is Verdict.UNINSPECTED:
        detail = textwrap.shorten(grade.reason, 120, placeholder="…")
    if last.check_bar:
        proven = tr("Check bar: its defects were found")
        detail = reason if grade.verdict is Verdict.REJECT else detail
        reason = proven if last.proves_the_chain else title(Reason.CHECK_BAR)
    colour = VERDICT_COLOURS[grade.verdict]
    return Standing(verdict_text(grade.verdict), reason, colour, last.part_id, detail)


class _Word(QLabel):
    """As large as it fits."""

    def paintEvent(self, event: QPaintEvent) -> None:
        font = self.font()
        font.setBold(True)
        font.setPixelSize(_TRIAL_PX)
        size = QFontMetrics(font).size(0, self.text() or " ")
        fit = min(self.width() / size.width(), self.height() / size.height())
        font.setPixelSize(max(int(0.96 * _TRIAL_PX * fit), 1))
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.text())


class VerdictPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown = Standing("", "")
        self.part, self.word = Line(role="heading"), _Word(textFormat=Qt.TextFormat.PlainText)
        self.reason, self.detail = label(role="reason", wrap=True), label(wrap=True)
        self.word.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.word.setMinimumHeight(48)
        for widget in (self.part, self.reason, self.detail):
            widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = (self.part, (self.word, 1), self.reason, self.detail)
        self.setLayout(column(*parts, margin=10, spacing=2))

    def show_standing(self, shown: Standing) -> None:
        if shown != self._shown:
            self._shown = shown
            self.word.setText(shown.word)
            self.reason.setText(shown.reason)
            self.part.setText(shown.part)
            self.detail.setText(shown.detail)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self._shown.colour))
            painter.drawRoundedRect(self.rect(), 6, 6)
