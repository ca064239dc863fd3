"""Small widgets and layouts that every screen is built of."""

import html
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor, QKeySequence, QPainter, QPaintEvent, QShortcut, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QStyledItemDelegate,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""With a number, it stretches by that much. None is empty space that stretches."""
Cell = str | tuple[str, str | None]
"""With a second value, that is its background."""
_Box = TypeVar("_Box", bound=QBoxLayout)


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """It never reads its text as HTML, since part ids and class names come from users."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setObjectName(role)
    if wrap:
        widget.setMinimumWidth(1)  # or one long file name would widen the window
    return widget


class Line(QLabel):
    """One line of text that may be of any length. It takes the room that it is given.

    It keeps its text from Qt, which would lay out the whole window again at every change.
    """

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(" ", textFormat=Qt.TextFormat.PlainText)
        self._text = text
        self.setObjectName(role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.update()

    def clear(self) -> None:
        self.setText("")

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room.width())
        self.setToolTip("" if text == self.text() else f"<p>{html.escape(self.text())}</p>")
        with QPainter(self) as painter:
            painter.drawText(room, self.alignment(), text)


def button(text: str, on_click: Callable[[], object], key: str = "", role: str = "") -> QPushButton:
    """`key` is only shown. `bind` makes it work."""
    widget = QPushButton(f"{text}  {key}".strip(), autoDefault=False)
    widget.setObjectName(role)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click must not take a scanner's field away
    widget.clicked.connect(lambda: on_click())
    return widget


def bind(
    scope: QWidget,
    keys: str,
    act: Callable[[], object],
    repeat: bool = False,
    anywhere: bool = False,
) -> QShortcut:
    """`keys`, separated by spaces, work while the focus is in `scope`, or else `anywhere`."""
    shortcut = QShortcut(scope)
    shortcut.setKeys([QKeySequence(key) for key in keys.split()])
    context = Qt.ShortcutContext
    shortcut.setContext(
        context.ApplicationShortcut if anywhere else context.WidgetWithChildrenShortcut
    )
    shortcut.setAutoRepeat(repeat)
    shortcut.activated.connect(lambda: act())
    return shortcut


def entry(hint: str = "", role: str = "", secret: bool = False) -> QLineEdit:
    widget = QLineEdit(placeholderText=hint)
    widget.setObjectName(role)
    if secret:
        widget.setEchoMode(QLineEdit.EchoMode.Password)
    return widget


class Choice(QComboBox):
    """Each item has a text and a value. Only the user's own choice is signalled."""

    def __init__(
        self, items: Iterable[tuple[str, Any]] = (), on_choice: Callable[[], object] | None = None
    ) -> None:
        super().__init__()
        self._values: list[Any] = []
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setItemDelegate(QStyledItemDelegate(self))  # the usual one ignores style sheets
        self.offer(items)
        if on_choice:
            self.activated.connect(lambda _: on_choice())

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def offer(self, items: Iterable[tuple[str, Any]]) -> None:
        """The present value stays chosen if it is among them."""
        chosen, pairs = self.value, list(items)
        if [value for _, value in pairs] != self._values:
            self.clear()
            self._values = [value for _, value in pairs]
            self.addItems([text for text, _ in pairs])
            self.choose(chosen)

    def choose(self, value: Any) -> None:
        if value in self._values:
            self.setCurrentIndex(self._values.index(value))

    def paintEvent(self, event: QPaintEvent) -> None:
        """A style sheet could draw the arrow only from an image file."""
        super().paintEvent(event)
        with QPainter(self) as painter:
            flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(self.rect().adjusted(0, 0, -8, 0), flags, "▾")

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past a recipe must not change it."""
        event.ignore()


class Table(QTableWidget):
    """Whole rows are selected. The last column takes the room that is left."""

    def __init__(self, headings: Sequence[str], stretching: int = -1) -> None:
        super().__init__(0, len(headings))
        self.setHorizontalHeaderLabels(list(headings))
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setSectionResizeMode(stretching % len(headings), QHeaderView.ResizeMode.Stretch)
        self._stretching = stretching % len(headings)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(32)
        self.setMinimumHeight(60)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)

    def show_rows(self, rows: Sequence[Sequence[Cell]], widest_px: int = 260) -> None:
        with QSignalBlocker(self):
            self.setRowCount(len(rows))
            for place, cells in enumerate(rows):
                self.show_row(place, cells)
        metrics, header = self.fontMetrics(), self.horizontalHeader()
        for place in set(range(self.columnCount())) - {self._stretching}:
            texts = {cell if isinstance(cell := row[place], str) else cell[0] for row in rows}
            text_px = max(map(metrics.horizontalAdvance, texts), default=0) + 16
            header.resizeSection(place, max(min(text_px, widest_px), header.sectionSizeHint(place)))

    def show_row(self, place: int, cells: Sequence[Cell]) -> None:
        for column_place, cell in enumerate(cells):
            text, colour = (cell, None) if isinstance(cell, str) else cell
            item = QTableWidgetItem(text)
            if colour:
                item.setBackground(QColor(colour))
            self.setItem(place, column_place, item)

    def select(self, place: int) -> None:
        """Without a signal. -1 selects nothing."""
        with QSignalBlocker(self):
            self.setCurrentCell(place, 0)


def restyle(widget: QWidget, style: str) -> None:
    """Setting even the same style again lays the window out anew."""
    if style != widget.styleSheet():
        widget.setStyleSheet(style)


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def holder(layout: QLayout, role: str = "", width_px: int | None = None) -> QFrame:
    frame = QFrame()
    frame.setObjectName(role)
    frame.setLayout(layout)
    if width_px:
        frame.setFixedWidth(width_px)
    return frame


def _filled(layout: _Box, parts: Sequence[Part], margin: int, spacing: int) -> _Box:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout
