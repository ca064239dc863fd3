"""Logs an engineer in or, on first use, creates one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QDialog, QWidget

from app.quality.access import SHORTEST_PASSWORD
from app.ui.language import tr
from app.ui.shell import Shell
from app.ui.widgets import button, column, entry, label, row


class LoginDialog(QDialog):
    def __init__(self, shell: Shell, parent: QWidget) -> None:
        super().__init__(parent)
        self._access, self._first = shell.desk.access, False
        self._then: Callable[[], object] | None = None
        self.heading, self.problem = label(role="heading", wrap=True), label("", "warning", True)
        self.name, self.password = (
            entry(tr("User name"), "large"),
            entry(tr("Password"), "large", True),
        )
        self.again = entry(tr("The password again"), "large", secret=True)
        self._lane = shell.lane(self, self._refused)
        log_in = button(tr("Log in"), self._submit, role="large")
        log_in.setDefault(True)
        buttons = row(None, button(tr("Cancel"), self.reject, role="large"), log_in)
        fields = (self.name, self.password, self.again)
        self.setLayout(column(self.heading, *fields, (self.problem, 1), buttons, margin=18))
        self.setWindowTitle(tr("Log in"))
        self.setMinimumSize(480, 350)
        self.finished.connect(self._forget)

    def ask(self, then: Callable[[], object]) -> None:
        self._then = then
        self._lane.run(self._access.names, self._open)

    def _open(self, names: list[str]) -> None:
        self._first = not names
        first = tr(
            "There is no engineer yet. Choose a name, and a password of {n} or more characters."
        )
        usual = tr("This needs an engineer. Please log in.")
        self.heading.setText(first.format(n=SHORTEST_PASSWORD) if self._first else usual)
        self.again.setVisible(self._first)
        self.problem.clear()
        self.show()
        self.activateWindow()
        (self.password if self.name.text() else self.name).setFocus()

    def _submit(self) -> None:
        name, password = self.name.text(), self.password.text()
        if self._first and password != self.again.text():
            self.problem.setText(tr("The two passwords differ."))
        elif not self._lane.busy:
            act = self._access.set_password if self._first else self._access.log_in
            self._lane.run(partial(act, name, password), self._admitted)

    def _refused(self, cause: str) -> None:
        self.problem.setText(cause)
        self.password.selectAll()

    def _admitted(self, _: None) -> None:
        then = self._then
        self.accept()
        if then:
            then()

    def _forget(self) -> None:
        self._then = None
        self.password.clear()
        self.again.clear()
