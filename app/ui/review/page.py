"""Review: the filters, and a tab for each thing that can be done with what they choose."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from app.ui.language import tr
from app.ui.review.evidence import EvidenceDialog
from app.ui.review.exporting import ask_report, ask_table
from app.ui.review.filters import FilterBar
from app.ui.review.profiles import Profiles
from app.ui.review.regrading import RegradingTab
from app.ui.review.statistics import Statistics
from app.ui.review.trail import Trail
from app.ui.review.training import TrainingTab
from app.ui.shell import Shell
from app.ui.widgets import button, column, holder, row


class ReviewPage(QWidget):
    def __init__(self, shell: Shell, evidence: EvidenceDialog) -> None:
        super().__init__()
        self.filters, self.tabs = FilterBar(shell), QTabWidget()
        wanted = self.filters.wanted
        self.profiles, self.statistics = Profiles(shell, wanted), Statistics(shell, wanted)
        self.regrading = RegradingTab(shell, wanted, evidence)
        self.training, self.trail = TrainingTab(shell, wanted), Trail(shell)
        self._tabs = (self.profiles, self.statistics, self.regrading, self.training, self.trail)
        titles = (tr("Profiles"), tr("Charts"), tr("Regrade"), tr("Training"), tr("Audit trail"))
        for tab, title in zip(self._tabs, titles, strict=True):
            self.tabs.addTab(tab, title)
        self.exports = {
            "csv": button(tr("Export CSV"), lambda: ask_table(shell, self, wanted(), "csv")),
            "xlsx": button(tr("Export XLSX"), lambda: ask_table(shell, self, wanted(), "xlsx")),
            "pdf": button(
                tr("PDF report"), lambda: ask_report(shell, self, wanted(), "report.pdf")
            ),
        }
        self.tabs.setCornerWidget(holder(row(*self.exports.values(), margin=1, spacing=4)))
        self.setLayout(column(self.filters, (self.tabs, 1), spacing=6))
        self.filters.changed.connect(self.refresh)
        self.tabs.currentChanged.connect(self._turned)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.filters.list_names()
            self.statistics.prepare()
            self._turned()

    def refresh(self) -> None:
        self._tabs[self.tabs.currentIndex()].refresh()

    def _turned(self) -> None:
        self.refresh()
        if self.tabs.currentWidget() is self.profiles:
            self.profiles.view.setFocus()
