"""Adds and removes engineers, and sets their passwords."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.ui.asking import ask_first
from app.ui.foot import Message
from app.ui.language import tr
from app.ui.shell import Shell
from app.ui.widgets import Table, button, column, entry, label, row


class EngineersPage(QWidget):
    def __init__(self, shell: Shell, message: Message) -> None:
        super().__init__()
        self._access, self._message = shell.desk.access, message
        self.lane = shell.lane(self, message.complain)
        self._names: list[str] = []
        self.table = Table([tr("Engineers")])
        self.name, self.password = entry(tr("User name")), entry(tr("Password"), secret=True)
        self.again = entry(tr("The password again"), secret=True)
        self.table.cellPressed.connect(lambda place, _: self.name.setText(self._names[place]))
        self.set_password = button(tr("Add, or set the password"), self._set_password)
        self.remove = button(tr("Remove"), self._remove)
        hint = label(
            tr("An operator needs no login. Every engineer may do everything."), "caption", True
        )
        fields = (self.name, self.password, self.again, row(self.set_password, self.remove, None))
        self.setLayout(row((self.table, 1), (column(*fields, hint, None), 1), spacing=16))

    def showEvent(self, event: QShowEvent) -> None:
        self._list()

    def refresh(self) -> None:
        self.remove.setEnabled(self.name.text() in self._names)

    def _list(self) -> None:
        def show(names: list[str]) -> None:
            self._names = names
            self.table.show_rows([[name] for name in names])

        self.password.clear()
        self.again.clear()
        self.lane.run(self._access.names, show)

    def _set_password(self) -> None:
        if self.password.text() == self.again.text():
            act = partial(self._access.set_password, self.name.text(), self.password.text())
            self.lane.run(act, self._done)
        else:
            self._message.complain(tr("The two passwords differ."))

    def _remove(self) -> None:
        name = self.name.text()
        remove = partial(self.lane.run, partial(self._access.remove, name), self._done)
        ask_first(self, tr("Remove {name}?").format(name=name), tr("Remove"), remove)

    def _done(self, _: None) -> None:
        self._message.say(tr("Saved."))
        self._list()
