"""The verdict, the counters and the recent profiles."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QGridLayout, QTableWidget, QTableWidgetItem, QVBoxLayout

from app.inspection.state import Result
from app.ui.theme import PANEL, VERDICT_COLOURS, label, verdict_text
from app.verdict import Verdict


class VerdictPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.setMinimumHeight(220)
        self.word, self.reason = label("verdict"), label("reason", wrap=True)
        self.part_id = label("part", wrap=True)
        layout = QVBoxLayout(self)
        for widget in (self.part_id, self.word, self.reason):
            widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(widget)

    def show_result(self, result: Result) -> None:
        verdict = result.grade.verdict
        self._show(
            verdict_text(verdict), result.grade.reason, result.part_id, VERDICT_COLOURS[verdict]
        )

    def show_idle(self, word: str, reason: str) -> None:
        self._show(word, reason, "", PANEL)

    def _show(self, word: str, reason: str, part_id: str, colour: str) -> None:
        self.word.setText(word)
        self.word.setProperty("long", len(word) > 9)
        self.reason.setText(reason)
        self.part_id.setText(part_id)
        self.setStyleSheet(f"QFrame#panel {{ background: {colour}; }}")


class Counters(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("panel")
        captions = ("Profiles", "Passed", "Rejected", "Uninspected")
        self.figures = [label("count", "0") for _ in captions]
        layout = QGridLayout(self)
        for column, (caption, figure) in enumerate(zip(captions, self.figures, strict=True)):
            layout.addWidget(figure, 0, column, Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(label("caption", caption), 1, column, Qt.AlignmentFlag.AlignCenter)

    def show_counts(self, counts: Counter[Verdict]) -> None:
        numbers = (counts.total(), *(counts[verdict] for verdict in Verdict))
        for figure, number in zip(self.figures, numbers, strict=True):
            figure.setText(str(number))


class RecentProfiles(QTableWidget):
    def __init__(self) -> None:
        super().__init__(0, 4)
        self.setHorizontalHeaderLabels(["Time", "Verdict", "Defects", "Part"])
        for column, width_px in enumerate((76, 146, 66)):
            self.setColumnWidth(column, width_px)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(36)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_results(self, results: Sequence[Result]) -> None:
        self.setRowCount(len(results))
        for row, result in enumerate(results):
            verdict, time = result.grade.verdict, f"{result.ended_at.astimezone():%H:%M:%S}"
            texts = (
                time,
                verdict_text(verdict),
                f"  {result.grade.defect_count}",
                result.part_id,
            )
            cells = [QTableWidgetItem(text) for text in texts]
            if verdict is not Verdict.PASS:
                cells[1].setBackground(QColor(VERDICT_COLOURS[verdict]))
            for column, cell in enumerate(cells):
                self.setItem(row, column, cell)
