"""Editors for a table of keys, and for a list of such tables. What they do not show, they keep."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QHeaderView,
    QLineEdit,
    QTableWidgetItem,
    QWidget,
)

from app.errors import ConfigError
from app.ui.language import tr
from app.ui.settings.fields import Field, Values, shown
from app.ui.widgets import Choice, Table, button, column, entry, label, row


def _choice_text(word: str) -> str:
    words = {
        "left": tr("to the left"),
        "right": tr("to the right"),
        "up": tr("upwards"),
        "down": tr("downwards"),
        "free_run": tr("free-running"),
        "software": tr("software"),
        "line": tr("input line"),
        "encoder": tr("encoder"),
        "plc": tr("PLC"),
        "count": tr("a count of frames"),
        "metal": tr("metal in the picture"),
        "speed": tr("a fixed speed"),
        "advance": tr("a fixed advance"),
        "off": tr("off"),
        "server": tr("Modbus server"),
        "coils": tr("coils of an I/O block"),
        "auto": tr("automatic"),
        "system": tr("as the system"),
    }
    return (words | {"en": "English", "zh": "中文"}).get(word, word.upper())


class Form(QWidget):
    """An empty field is unset, and shows its default in grey."""

    def __init__(self, fields: Sequence[Field], columns: int = 1) -> None:
        super().__init__()
        self._fields = fields
        self.editors: dict[str, QLineEdit | QCheckBox | Choice] = {}
        grid, rows = QGridLayout(self), -(-len(fields) // columns)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        for place, field in enumerate(fields):
            self.editors[field.key] = editor = _editor(field)
            editor.setToolTip(field.key)
            x, y = divmod(place, rows)
            grid.addWidget(label(field.title), y, 3 * x)
            grid.addWidget(editor, y, 3 * x + 1)
            grid.setColumnStretch(3 * x + 1, 1)
            grid.setColumnMinimumWidth(3 * x + 2, 12 * (x + 1 < columns))

    def load(self, values: Values) -> None:
        for field in self._fields:
            editor, value = self.editors[field.key], field.get(values)
            if isinstance(editor, QLineEdit):
                editor.setText(shown(value))
            elif isinstance(editor, QCheckBox):
                editor.setChecked(bool(field.default if value is None else value))
            else:
                editor.choose(value or field.default)

    def applied(self, values: Values) -> Values:
        for field in self._fields:
            editor = self.editors[field.key]
            if isinstance(editor, QLineEdit):
                values = field.put(values, editor.text())
                continue
            value = editor.isChecked() if isinstance(editor, QCheckBox) else editor.value
            if field.get(values) is not None or value != field.default:
                values = field.put(values, shown(value))
        return values

    def enter(self, key: str, text: str) -> None:
        editor = self.editors[key]
        assert isinstance(editor, QLineEdit)
        editor.setText(text)


def _editor(field: Field) -> QLineEdit | QCheckBox | Choice:
    if field.kind == "flag":
        box = QCheckBox()
        box.setMinimumHeight(32)
        return box
    if field.kind == "choice":
        unset = [("", None)] * (field.default is None)
        return Choice([*unset, *((_choice_text(word), word) for word in field.choices)])
    return entry(shown(field.default))


class Rows(QWidget):
    changed = Signal()

    def __init__(self, fields: Sequence[Field], heading: str = "", stretching: int = 0) -> None:
        super().__init__()
        self._fields = fields
        self._originals: list[Values] = []
        self.table = table = Table([field.title for field in fields], stretching)
        table.setEditTriggers(Table.EditTrigger.AllEditTriggers)
        table.setSelectionBehavior(Table.SelectionBehavior.SelectItems)
        table.setTabKeyNavigation(True)
        table.setShowGrid(True)
        header = table.horizontalHeader()
        for place in set(range(len(fields))) - {stretching}:
            header.setSectionResizeMode(place, QHeaderView.ResizeMode.ResizeToContents)
        header.setMinimumSectionSize(80)
        self.add_row = button(tr("Add"), lambda: self.add({}))
        self.remove_row = button(tr("Remove"), self._remove)
        bar = row(label(heading, "heading"), None, self.add_row, self.remove_row, spacing=4)
        self.setLayout(column(bar, table, spacing=4))
        table.itemChanged.connect(self.changed)

    def load(self, rows: Sequence[Values]) -> None:
        self._originals = []
        self.table.setRowCount(0)
        self.changed.emit()
        for values in rows:
            self.add(values)

    def add(self, values: Values) -> None:
        place = len(self._originals)
        self._originals.append(values)
        self.table.insertRow(place)
        for x, field in enumerate(self._fields):
            item = QTableWidgetItem("" if field.kind == "flag" else shown(field.get(values)))
            if field.kind == "flag":
                item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable)
                item.setCheckState(Qt.CheckState(2 * bool(field.get(values))))
            with QSignalBlocker(self.table):
                self.table.setItem(place, x, item)
        self.changed.emit()

    def rows(self, finish_editing: bool = True) -> list[Values]:
        """Empty ones are left out."""
        if finish_editing:
            self.table.setCurrentCell(-1, -1)
        rows = []
        for place, values in enumerate(self._originals):
            for x, field in enumerate(self._fields):
                item = self.table.item(place, x)
                assert item is not None
                text = item.text()
                if field.kind == "flag":
                    checked = item.checkState() is Qt.CheckState.Checked
                    text = shown(checked) * (checked or field.get(values) is False)
                values = field.put(values, text)
            rows += [values] * bool(values)
        return rows

    def named(self) -> dict[str, Values]:
        """By the first column, which is taken out."""
        field, rows = self._fields[0], self.rows()
        named = {str(values.get(field.key, "")): field.put(values, "") for values in rows}
        if "" in named or len(named) < len(rows):
            raise ConfigError(tr("Each row needs its own {column}.").format(column=field.title))
        return named

    def _remove(self) -> None:
        if (place := self.table.currentRow()) >= 0:
            self.table.removeRow(place)
            del self._originals[place]
            self.changed.emit()


class Pairs(Rows):
    """A table of names and their values."""

    def __init__(self, heading: str, name: str, value: Field) -> None:
        super().__init__([Field("name", name), replace(value, key="value")], heading)

    def load_pairs(self, pairs: Values) -> None:
        self.load([{"name": name, "value": value} for name, value in pairs.items()])

    def pairs(self) -> Values:
        return {name: rest.get("value", "") for name, rest in self.named().items()}
