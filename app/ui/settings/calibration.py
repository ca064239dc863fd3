"""Finds a camera's scale from two points whose distance is known."""

from collections.abc import Callable

from PySide6.QtCore import QLineF, QPointF
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from app.ui.language import tr
from app.ui.picture import Picture
from app.ui.widgets import button, column, label, row
from camera.images import Image

_SHORTEST_PX = 50


class Calibration(QWidget):
    def __init__(self, on_scale: Callable[[float], object]) -> None:
        super().__init__()
        self._on_scale = on_scale
        self._first: QPointF | None = None
        self.picture, self._hint = Picture(smooth=False), label("", "caption", wrap=True)
        self.measure = button(tr("Measure"), self._toggle)
        self.measure.setCheckable(True)
        self.distance = QDoubleSpinBox(minimum=0.01, maximum=10_000, value=100, suffix=" mm")
        self.distance.setMinimumHeight(34)
        self.use = button(tr("Set the scale"), self._use)
        self.bar = row(self.measure, self.distance, self.use, None, spacing=4)
        self.setLayout(column(self.bar, (self.picture, 1), self._hint, margin=4))
        self.picture.clicked.connect(self._click)
        self._toggle()

    def show_image(self, image: Image | None, instead: str) -> None:
        """The picture stands still while it is being measured."""
        if image is None:
            self.picture.show_text(instead)
        elif not self.measure.isChecked() or self.picture.image is None:
            self.picture.show_image(image)

    def _toggle(self) -> None:
        self._first = self.picture.ruler = None
        self.use.setEnabled(False)
        self._hint.setText(
            tr("Lay a ruler on the metal. Press Measure, click two marks, enter their distance.")
        )
        self.picture.update()

    def _click(self, point: QPointF) -> None:
        if self.measure.isChecked():
            first, self._first = (point, point) if self._first is None else (self._first, None)
            self.picture.ruler = ruler = QLineF(first, point)
            self.use.setEnabled(ruler.length() >= _SHORTEST_PX)
            text = tr("The points are {px} px apart; it takes {least} or more.")
            self._hint.setText(text.format(px=f"{ruler.length():.1f}", least=_SHORTEST_PX))

    def _use(self) -> None:
        if ruler := self.picture.ruler:
            self._on_scale(self.distance.value() / ruler.length())
            self.measure.setChecked(False)
            self._toggle()
            self._hint.setText(tr("After saving a new scale, teach each recipe again."))
