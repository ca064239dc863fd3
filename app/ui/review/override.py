"""Asks for a profile's new verdict, and the reason for it."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QWidget

from app.store.case import Case, add_override
from app.ui.foot import Message
from app.ui.language import tr
from app.ui.shell import Shell
from app.ui.widgets import Choice, Line, button, column, entry, label, row
from app.ui.words import verdict_text
from app.verdict import Verdict


class OverrideDialog(QDialog):
    def __init__(self, shell: Shell, parent: QWidget, on_saved: Callable[[int], object]) -> None:
        super().__init__(parent)
        self._shell, self._on_saved, self._profile_id = shell, on_saved, 0
        self._part, self.message = Line(role="heading"), Message()
        self._lane = shell.lane(self, self.message.complain)
        self.verdict = Choice((verdict_text(v), v) for v in (Verdict.PASS, Verdict.REJECT))
        self.reason = entry(tr("Reason (required)"), "large")
        self.save = button(tr("Override"), self._save, role="large")
        self.save.setDefault(True)
        self.reason.textChanged.connect(lambda text: self.save.setEnabled(bool(text.strip())))
        hint = tr(
            "This changes the figures, and the record keeps both verdicts. The line is not told."
        )
        buttons = row(None, button(tr("Cancel"), self.reject, role="large"), self.save)
        parts = (self._part, label(hint, "caption", True), self.verdict, self.reason, self.message)
        self.setLayout(column(*parts, None, buttons, margin=18))
        self.setWindowTitle(tr("Override"))
        self.setMinimumSize(500, 300)

    def ask(self, case: Case) -> None:
        self._profile_id, passed = case.record["id"], case.record["final_verdict"] == Verdict.PASS
        self._part.setText(case.record["part_id"])
        self.verdict.choose(Verdict.REJECT if passed else Verdict.PASS)
        self.reason.clear()
        self.save.setEnabled(False)
        self.message.say("")
        self.show()
        self.reason.setFocus()

    def _save(self) -> None:
        desk, key = self._shell.desk, self._profile_id
        verdict, why = self.verdict.value, self.reason.text()

        def saved(_: None) -> None:
            self.accept()
            self._on_saved(key)

        def write() -> None:
            add_override(desk.database, key, desk.access.require(), verdict, why)

        if not self._lane.busy:
            self._shell.as_engineer(lambda: self._lane.run(write, saved))
