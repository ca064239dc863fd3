"""The bar that chooses which profiles Review is about."""

from datetime import UTC, datetime, timedelta
from typing import Any

from PySide6.QtCore import QDate, QDateTime, Signal
from PySide6.QtWidgets import QDateTimeEdit, QWidget

from app.store.browsing import known_names
from app.store.filter import Filter
from app.ui.language import class_label, tr
from app.ui.shell import Shell
from app.ui.widgets import Choice, column, entry, row
from app.ui.words import source_text, verdict_text
from app.verdict import Verdict


class FilterBar(QWidget):
    changed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._lane = shell, shell.lane(self)
        periods = {
            "all": tr("All time"),
            "shift": tr("This shift"),
            "last shift": tr("Last shift"),
            "today": tr("Today"),
            "week": tr("Last 7 days"),
            "month": tr("Last 30 days"),
            "own": tr("From, until"),
        }
        statuses = {
            None: tr("Reviewed or not"),
            "unreviewed": tr("Not reviewed"),
            "reviewed": tr("Reviewed"),
            "overridden": tr("Overridden"),
            "check_bar": tr("Check bars"),
        }
        self.period = Choice(((text, key) for key, text in periods.items()), self._change)
        now = QDateTime.currentDateTime()
        self.since, self.until = (QDateTimeEdit(now.addDays(n).date().startOfDay()) for n in (0, 1))
        for edit in (self.since, self.until):
            edit.setDisplayFormat("yyyy-MM-dd HH:mm")
            edit.setEnabled(False)
            edit.editingFinished.connect(self._change)
        items: dict[str, list[tuple[str, Any]]] = {
            "shift": [],
            "recipe": [],
            "source": [(source_text(kind), kind) for kind in ("camera", "simulated", "replay")],
            "verdict": [(tr("Any verdict"), None), *((verdict_text(v), v.value) for v in Verdict)],
            "class_name": [],
            "status": [(text, key) for key, text in statuses.items()],
        }
        self.choices = {key: Choice(offered, self._change) for key, offered in items.items()}
        self.choices["source"].choose(shell.runner.config.source)
        hints = {"lot": tr("Lot"), "die": tr("Die"), "order": tr("Order"), "part_id": tr("Part id")}
        self.texts = {key: entry(hint) for key, hint in hints.items()}
        for text in self.texts.values():
            text.setClearButtonEnabled(True)
            text.editingFinished.connect(self._change)
            text.textChanged.connect(lambda now: None if now else self._change())
        choices = [(choice, 1) for choice in self.choices.values()]
        upper = row((self.period, 1), self.since, self.until, *choices[:3])
        lower = row(*choices[3:], *((text, 1) for text in self.texts.values()))
        self.setLayout(column(upper, lower, spacing=6))
        self._offer({"recipe": [], "class_name": []})
        self._last = self.wanted()

    def wanted(self) -> Filter:
        since, until = self._times()
        keys = {key: choice.value for key, choice in self.choices.items()}
        keys |= {key: text.text().strip() or None for key, text in self.texts.items()}
        return Filter(since=since, until=until, **keys)

    def list_names(self) -> None:
        self._lane.latest(lambda: known_names(self._shell.database), self._offer)

    def _offer(self, names: dict[str, list[str]]) -> None:
        shifts = (
            (tr("Shift {name}").format(name=n), n) for n in self._shell.runner.config.shifts.starts
        )
        classes = ((class_label(name), name) for name in names["class_name"])
        self.choices["shift"].offer([(tr("Any shift"), None), *shifts])
        self.choices["recipe"].offer([(tr("Any recipe"), None), *((n, n) for n in names["recipe"])])
        self.choices["class_name"].offer([(tr("Any class"), None), *classes])

    def _times(self) -> tuple[datetime | None, datetime | None]:
        shift = self._shell.runner.controls.shift()
        match self.period.value:
            case "shift":
                return shift.since, shift.until
            case "last shift":
                last = self._shell.runner.controls.shift(shift.since - timedelta(seconds=1))
                return last.since, last.until
            case "today" | "week" | "month" as period:
                days = {"today": 0, "week": 6, "month": 29}[period]
                return _moment(QDate.currentDate().addDays(-days).startOfDay()), None
            case "own":
                return _moment(self.since.dateTime()), _moment(self.until.dateTime())
        return None, None

    def _change(self) -> None:
        for edit in (self.since, self.until):
            edit.setEnabled(self.period.value == "own")
        if (wanted := self.wanted()) != self._last:
            self._last = wanted
            self.changed.emit()


def _moment(time: QDateTime) -> datetime:
    return datetime.fromtimestamp(max(time.toSecsSinceEpoch(), 0), UTC)
