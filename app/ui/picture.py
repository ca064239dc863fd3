"""An image with its defects boxed."""

from collections.abc import Sequence

from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from app.inspection.defect import Defect
from app.inspection.evidence import shrunk
from app.ui.theme import BACKDROP, MARK, MUTED
from camera.images import Image

_CLEARANCE_PX = 5
_LABELLED = 25


class Picture(QWidget):
    def __init__(self, labelled: bool) -> None:
        super().__init__()
        self._labelled = _LABELLED if labelled else 0
        self._image: Image | None = None
        self._fitted: QImage | None = None
        self._defects: Sequence[Defect] = ()
        self._width_px = 1
        self._instead = ""

    def show_image(self, image: Image, defects: Sequence[Defect], width_px: int) -> None:
        """`width_px` is the image's width in the pixels that the boxes are given in."""
        self._image, self._defects, self._width_px, self._fitted = image, defects, width_px, None
        self.update()

    def show_text(self, text: str) -> None:
        self._image, self._instead = None, text
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fitted = None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), BACKDROP)
            if self._image is None:
                painter.setPen(MUTED)
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._instead)
                return
            height, width = self._image.shape[:2]
            size = QSizeF(width, height).scaled(
                self.size().toSizeF(), Qt.AspectRatioMode.KeepAspectRatio
            )
            place = QRectF(QPointF(), size)
            place.moveCenter(self.rect().toRectF().center())
            if self._fitted is None:
                longest_px = max(size.width(), size.height()) * self.devicePixelRatio()
                self._fitted = _as_qimage(shrunk(self._image, round(longest_px)))
            painter.drawImage(place, self._fitted)
            for rank, defect in reversed(list(enumerate(self._defects))):
                self._draw_defect(painter, place, defect, rank < self._labelled)

    def _draw_defect(
        self, painter: QPainter, place: QRectF, defect: Defect, labelled: bool
    ) -> None:
        x0, y0, x1, y1 = (side * place.width() / self._width_px for side in defect.xyxy)
        box = QRectF(x0, y0, x1 - x0, y1 - y0).translated(place.topLeft())
        box = box.marginsAdded(QMarginsF() + _CLEARANCE_PX)  # so that a speck stays visible inside
        for colour, line_px in (("white", 4), (MARK, 2)):
            painter.setPen(QPen(QColor(colour), line_px))
            painter.drawRect(box)
        if labelled:
            text_px = painter.fontMetrics().size(0, defect.label)
            tag = QRectF(0, 0, text_px.width() + 10, text_px.height() + 4)
            tag.moveLeft(max(min(box.left() - 2, self.width() - tag.width()), 0))
            tag.moveTop(max(box.top() - tag.height() - 2, 0))
            painter.fillRect(tag, MARK)
            painter.setPen("white")
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, defect.label)


def _as_qimage(image: Image) -> QImage:
    height, width = image.shape[:2]
    wrapped = QImage(image.data, width, height, image.strides[0], QImage.Format.Format_BGR888)
    return wrapped.copy()  # a QImage does not own the array that it wraps
