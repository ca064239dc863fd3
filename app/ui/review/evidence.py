"""A reject's evidence, over the live page, which goes on behind it."""

from PySide6.QtCore import QPoint, QSize
from PySide6.QtWidgets import QDialog, QWidget

from app.ui.foot import Message
from app.ui.language import tr
from app.ui.review.case_view import CaseView
from app.ui.review.judging import Judging
from app.ui.shell import Shell
from app.ui.widgets import button, column, row


class EvidenceDialog(QDialog):
    def __init__(self, shell: Shell, parent: QWidget) -> None:
        super().__init__(parent)
        message = Message()
        self.view = CaseView(shell, message.complain)
        self.judging = Judging(shell, self.view, message.say)
        foot = row((message, 1), None, button(tr("Close"), self.reject, "Esc", "large"))
        self.setLayout(column((self.view, 1), foot, margin=10))
        self.setWindowTitle(tr("Evidence"))

    def show_profile(self, profile_id: int) -> None:
        """It leaves the verdict, on the right, and the alarms, above, in sight."""
        self.view.clear()
        self.view.open(profile_id)
        if not self.isVisible() and (parent := self.parentWidget()):
            self.resize(QSize(round(0.67 * parent.width()), parent.height() - 170))
            self.move(parent.mapToGlobal(QPoint(0, 128)))
        self.show()
        self.activateWindow()
        self.view.setFocus()
