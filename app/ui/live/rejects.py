"""The newest profiles that did not pass. A touch opens one's evidence."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.inspection.evidence import shrunk
from app.store.browsing import Listed
from app.ui.language import class_label, tr
from app.ui.picture import as_qimage
from app.ui.theme import BACKDROP, MUTED, PANEL, TEXT, VERDICT_COLOURS
from app.ui.words import verdict_text
from app.verdict import Verdict
from camera.images import ImageError, read_image

MOST = 10
_TILE_PX, _GAP_PX, _LINE_PX = 170, 6, 20


@lru_cache(maxsize=2 * MOST)
def thumbnail(file: Path | None) -> QImage | None:
    with suppress(ImageError):
        return as_qimage(shrunk(read_image(file), 2 * _TILE_PX)) if file else None
    return None


class Rejects(QWidget):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.rejects: Sequence[tuple[Listed, QImage | None]] = ()
        self.setMinimumHeight(110)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_rejects(self, rejects: Sequence[tuple[Listed, QImage | None]]) -> None:
        if [listed for listed, _ in rejects] != [listed for listed, _ in self.rejects]:
            self.rejects = rejects
            self.update()

    def tiles(self) -> list[QRect]:
        count = min(max(self.width() // _TILE_PX, 1), MOST)
        step = (self.width() + _GAP_PX) // count
        return [QRect(n * step, 0, step - _GAP_PX, self.height()) for n in range(count)]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for tile, (listed, _) in zip(self.tiles(), self.rejects, strict=False):
            if tile.contains(event.position().toPoint()):
                self.chosen.emit(listed.id)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self.rejects:
                painter.fillRect(self.rect(), PANEL)
                painter.setPen(MUTED)
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, tr("No recent rejects"))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for tile, (listed, image) in zip(self.tiles(), self.rejects, strict=False):
                self._paint_tile(painter, tile, listed, image)

    def _paint_tile(
        self, painter: QPainter, tile: QRect, listed: Listed, image: QImage | None
    ) -> None:
        room = tile.adjusted(0, 0, 0, -2 * _LINE_PX)
        painter.fillRect(room, BACKDROP)
        if image:
            size = image.size().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
            place = QRectF(0, 0, size.width(), size.height())
            place.moveCenter(QRectF(room).center())
            painter.drawImage(place, image)
        what = verdict_text(listed.verdict)[2:]
        if listed.check_bar:
            what = tr("Check bar")
        elif listed.verdict is not Verdict.UNINSPECTED and listed.classes:
            what = class_label(listed.classes[0])
        lines = (
            (f"{verdict_text(listed.verdict)[0]} {what}", VERDICT_COLOURS[listed.verdict]),
            (f"{listed.started_at.astimezone():%H:%M}  {listed.part_id}", PANEL),
        )
        painter.setPen(TEXT)
        for n, (text, colour) in enumerate(lines):
            line = QRect(tile.left(), room.bottom() + 1 + n * _LINE_PX, tile.width(), _LINE_PX)
            painter.fillRect(line, QColor(colour))
            text = self.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, line.width() - 8
            )
            painter.drawText(line.adjusted(4, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
