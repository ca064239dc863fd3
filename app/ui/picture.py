"""An image with boxes on it, to zoom into, pan across and draw on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from app.ui.theme import BACKDROP, MARK, MUTED
from app.ui.widgets import button, column, row
from camera.images import Image

_LABELLED = 25
_STEP, _MOST_SCALE = 1.6, 12
_CLICK_PX = 4


@dataclass(frozen=True)
class Box:
    xyxy: Sequence[float]
    text: str = ""
    colour: str = MARK
    bold: bool = False
    dashed: bool = False
    clearance_px: int = 5
    """So that a speck stays visible inside."""


class Picture(QWidget):
    """Points are in the image's pixels. While `drawing`, the right button pans."""

    dragged = Signal(QPointF, QPointF)
    clicked = Signal(QPointF)

    def __init__(self, smooth: bool = True) -> None:
        """Without `smooth` it shrinks an image faster, and a little coarsely."""
        super().__init__()
        self.image: Image | None = None
        self.boxes: Sequence[Box] = ()
        self.ruler: QLineF | None = None
        self.drawing = False
        self._smooth, self._instead = smooth, ""
        self._zoom, self._centre = 1.0, QPointF()
        self._pressed: QPointF | None = None
        self._pointer = QPointF()
        self._rendered: tuple[object, QImage] | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(160, 90)
        zooms = (
            button("+", lambda: self.zoom(_STEP), role="zoom"),
            button("\N{MINUS SIGN}", lambda: self.zoom(1 / _STEP), role="zoom"),
        )
        self.setLayout(column(None, row(None, *zooms, spacing=4), margin=4))

    def show_image(self, image: Image, boxes: Sequence[Box] = ()) -> None:
        if image is not self.image:
            if self.image is None or image.shape != self.image.shape:
                self._zoom = 1
            self.image, self._rendered = image, None
        self.boxes = boxes
        self.update()

    def show_text(self, text: str) -> None:
        if self.image is not None or text != self._instead:
            self.image, self._instead = None, text
            self.update()

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        """`around`, in the widget's pixels, stays where it is."""
        if self.image is not None:
            middle = QRectF(self.rect()).center()
            around = middle if around is None else around
            fixed, fit = self.to_image(around), self._fit_scale()
            self._zoom = max(min(self._zoom * factor, _MOST_SCALE / fit), 1)
            self._centre = fixed - (around - middle) / (fit * self._zoom)
            self.update()

    def look_at(self, xyxy: Sequence[float] | None) -> None:
        """Close enough to judge what is in the box. None shows the whole image."""
        self._zoom = 1
        if xyxy and self.image is not None:
            box = _rect(xyxy)
            fits = min(self.width() / (box.width() + 1), self.height() / (box.height() + 1))
            self._zoom, self._centre = max(min(fits / 2, 1.5) / self._fit_scale(), 1), box.center()
        self.update()

    def to_image(self, point: QPointF) -> QPointF:
        return self.transform().inverted()[0].map(point)

    def transform(self) -> QTransform:
        """From the image's pixels to the widget's."""
        if self.image is None:
            return QTransform()
        scale = self._fit_scale() * self._zoom

        def offset(room: int, side: int, centre: float) -> float:
            spare = room - side * scale
            return spare / 2 if spare >= 0 else min(max(room / 2 - centre * scale, spare), 0)

        x = offset(self.width(), self.image.shape[1], self._centre.x())
        y = offset(self.height(), self.image.shape[0], self._centre.y())
        return QTransform(scale, 0, 0, scale, x, y)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(_STEP ** (event.angleDelta().y() / 240), event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.image is not None:
            self.zoom(0 if self._zoom > 1 else max(1 / self._fit_scale(), 2), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._pointer = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        step, self._pointer = event.position() - self._pointer, event.position()
        if not (self.drawing and event.buttons() & Qt.MouseButton.LeftButton):
            self._pressed = None if self._is_drag() else self._pressed
            self._centre = self.to_image(QRectF(self.rect()).center() - step)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        pressed, was_drag, self._pressed = self._pressed, self._is_drag(), None
        if pressed is not None and self.image is not None:
            if not was_drag:
                self.clicked.emit(self.to_image(pressed))
            elif self.drawing:
                self.dragged.emit(self._inside(pressed), self._inside(self._pointer))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), BACKDROP)
            if self.image is None:
                painter.setPen(MUTED)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, self._instead)
                return
            transform = self.transform()
            self._paint_image(painter, self.image, transform)
            self._paint_boxes(painter, transform)
            painter.setPen(QPen(QColor("white"), 2))
            if self.drawing and self._pressed is not None:
                painter.drawRect(QRectF(self._pressed, self._pointer))
            elif self.ruler:
                _paint_ruler(painter, transform.map(self.ruler))

    def _fit_scale(self) -> float:
        height, width = (1, 1) if self.image is None else self.image.shape[:2]
        return float(min(self.width() / width, self.height() / height))

    def _is_drag(self) -> bool:
        return (
            self._pressed is None or (self._pointer - self._pressed).manhattanLength() > _CLICK_PX
        )

    def _inside(self, point: QPointF) -> QPointF:
        height, width = (0, 0) if self.image is None else self.image.shape[:2]
        point = self.to_image(point)
        return QPointF(min(max(point.x(), 0), width), min(max(point.y(), 0), height))

    def _paint_image(self, painter: QPainter, image: Image, transform: QTransform) -> None:
        """Only what shows is scaled, and by OpenCV, which lets the station's thread run on."""
        low, high = self._inside(QPointF()), self._inside(QPointF(self.width(), self.height()))
        x0, y0, x1, y1 = int(low.x()), int(low.y()), math.ceil(high.x()), math.ceil(high.y())
        place = transform.mapRect(_rect((x0, y0, x1, y1))).toRect()
        size = (place.size() * self.devicePixelRatio()).expandedTo(QSize(1, 1))
        key = (x0, y0, x1, y1, size)
        if self._rendered is None or self._rendered[0] != key:
            pixels: cv2.typing.MatLike = image[y0:y1, x0:x1]
            while self._smooth and pixels.shape[1] > 2 * size.width() and len(pixels) > 1:
                pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5)  # so that no speck is skipped
            self._rendered = key, as_qimage(cv2.resize(pixels, (size.width(), size.height())))
        painter.drawImage(place, self._rendered[1])

    def _paint_boxes(self, painter: QPainter, transform: QTransform) -> None:
        """The first ones lie on top, and are named."""
        tags: list[QRectF] = []
        placed = [
            (transform.mapRect(_rect(box.xyxy)).marginsAdded(QMarginsF() + box.clearance_px), box)
            for box in self.boxes
        ]
        placed = [(place, box) for place, box in placed if place.intersects(self.rect())]
        for place, box in reversed(placed):
            style = Qt.PenStyle.DashLine if box.dashed else Qt.PenStyle.SolidLine
            for pen in (
                QPen(QColor("white"), 4 + 2 * box.bold),
                QPen(QColor(box.colour), 2, style),
            ):
                painter.setPen(pen)
                painter.drawRect(place)
        painter.setPen("white")
        for place, box in (pair for pair in placed[:_LABELLED] if pair[1].text):
            text_px = painter.fontMetrics().size(0, box.text)
            tag = QRectF(0, 0, text_px.width() + 10, text_px.height() + 4)
            tag.moveLeft(max(min(place.left() - 2, self.width() - tag.width()), 0))
            tag.moveTop(max(place.top() - tag.height() - 2, 0))
            if any(tag.intersects(other) for other in tags):
                tag.moveTop(place.bottom() + 2)
            if not any(tag.intersects(other) for other in tags):
                tags.append(tag)
                painter.fillRect(tag, box.colour)
                painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, box.text)


def as_qimage(image: cv2.typing.MatLike) -> QImage:
    """A QImage does not own an array that it wraps, so the pixels go straight into one's own."""
    height, width = image.shape[:2]
    result = QImage(width, height, QImage.Format.Format_RGB32)
    cv2.cvtColor(image, cv2.COLOR_BGR2BGRA, np.ndarray((height, width, 4), np.uint8, result.bits()))
    return result


def _rect(xyxy: Sequence[float]) -> QRectF:
    return QRectF(QPointF(*xyxy[:2]), QPointF(*xyxy[2:]))


def _paint_ruler(painter: QPainter, line: QLineF) -> None:
    for colour, width_px in (("black", 4), ("white", 2)):
        painter.setPen(QPen(QColor(colour), width_px))
        painter.drawLine(line)
        for end in (line.p1(), line.p2()):
            painter.drawEllipse(end, 7, 7)
