"""The audit trail, newest first."""

from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.store.audit import PAGE, Act, Entry, read_entries
from app.ui.language import tr
from app.ui.shell import Shell
from app.ui.widgets import Choice, Table, button, column, row
from app.ui.words import time_text


class Trail(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._database, self.lane = shell.database, shell.lane(self)
        self.entries: list[Entry] = []
        self._names: dict[str, str] = {
            Act.SWAP: tr("Model swapped"),
            Act.ROLLBACK: tr("Model rolled back"),
            Act.RECIPE: tr("Recipe saved"),
            Act.TEACH: tr("Recipe taught"),
            Act.SETTINGS: tr("Settings saved"),
            Act.OVERRIDE: tr("Verdict overridden"),
            Act.REVIEW: tr("Review"),
            Act.TRAIN: tr("Training started"),
            Act.ENGINEER: tr("Engineer changed"),
            Act.LOGIN: tr("Logged in"),
            Act.LOGIN_REFUSED: tr("Login refused"),
            Act.START: tr("Station started"),
            Act.STOP: tr("Station stopped"),
            Act.CHOOSE_RECIPE: tr("Recipe chosen"),
            Act.ACKNOWLEDGE: tr("Alarm acknowledged"),
        }
        acts = [(name, (act,)) for act, name in self._names.items()]
        self.acts = Choice([(tr("Everything"), ()), *acts], self.refresh)
        self.acts.setMinimumContentsLength(20)
        self.older = button(tr("Older"), lambda: self._load(self.entries[-1].id))
        self.table = Table([tr("Time"), tr("Who"), tr("What"), tr("Subject"), tr("Details")])
        self.details = QPlainTextEdit(readOnly=True)
        self.details.setFixedHeight(90)
        self.table.currentCellChanged.connect(self._show_details)
        bar = row(self.acts, button(tr("Newest"), self.refresh), self.older, None)
        self.setLayout(column(bar, (self.table, 1), self.details))
        self.setContentsMargins(0, 6, 0, 0)

    def refresh(self) -> None:
        self._load(None)

    def _load(self, before: int | None) -> None:
        read = partial(read_entries, self._database, *self.acts.value, before=before)
        self.lane.latest(read, self._show)

    def _show(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.table.show_rows(
            [
                [
                    time_text(e.at),
                    e.who or tr("operator"),
                    self._names[e.act],
                    e.subject,
                    "; ".join(_details(e)),
                ]
                for e in entries
            ]
        )
        self.older.setEnabled(len(entries) == PAGE)
        self.table.select(0)
        self._show_details(0)

    def _show_details(self, place: int, *_: int) -> None:
        self.details.setPlainText("\n".join(_details(self.entries[place])) if self.entries else "")


def _details(entry: Entry) -> list[str]:
    details = []
    for key, value in entry.detail.items():
        if isinstance(value, list):
            details += value
        elif value not in (None, ""):
            details.append(f"{key.replace('_', ' ')}: {value}")
    return details
