"""A profile from its leading end to its trailing end, with a lane for each face."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from app.inspection.defect import Defect
from app.ui.theme import MARK

_AXIS_PX, _TICK_PX, _GAP_PX = 20, 80, 3
_SMALLEST_PX = 9
_METAL = "#7f8790"
_DRAWN = 300


@dataclass(frozen=True)
class Lane:
    across_mm: float
    reached_mm: float


@dataclass(frozen=True)
class Plan:
    length_mm: float = 0
    lanes: Mapping[str, Lane] = field(default_factory=dict)
    rejecting: Sequence[Defect] = ()
    """Drawn as red squares."""
    others: Sequence[Defect] = ()
    """Drawn as hollow rings."""
    selected: Defect | None = None
    shown: tuple[str, tuple[float, float]] | None = None
    """The face and stretch of the frame that is on the screen."""


class ProfileMap(QWidget):
    clicked = Signal(str, float)
    """A face, and how far along it."""

    def __init__(self, lane_px: int) -> None:
        super().__init__()
        self.plan, self._lane_px = Plan(), lane_px
        self.show_plan(self.plan)

    def show_plan(self, plan: Plan) -> None:
        self.plan, count = plan, max(len(plan.lanes), 1)
        self.setFixedHeight(_AXIS_PX + max(round(self._lane_px * math.sqrt(count)), 19 * count))
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for face, lane in self._lanes().items():
            if lane.contains(event.position()):
                share = (event.position().x() - lane.left()) / lane.width()
                self.clicked.emit(face, share * self.plan.length_mm)

    def paintEvent(self, event: QPaintEvent) -> None:
        plan, lanes, palette = self.plan, self._lanes(), self.palette()
        if not (lanes and plan.length_mm > 0):
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(palette.placeholderText().color())
            for face, lane in lanes.items():
                painter.fillRect(lane, palette.alternateBase())
                painter.fillRect(self._stretch(lane, (0, plan.lanes[face].reached_mm)), _METAL)
                name = QRectF(0, lane.top(), lane.left() - 6, lane.height())
                text = self.fontMetrics().elidedText(face, Qt.TextElideMode.ElideRight, 110)
                painter.drawText(name, Qt.AlignmentFlag.AlignVCenter, text)
            self._paint_axis(painter, lane)
            if plan.shown and plan.shown[0] in lanes:
                painter.setPen(QPen(palette.text().color(), 2))
                painter.drawRect(self._stretch(lanes[plan.shown[0]], plan.shown[1]))
            painter.setPen(QPen(QColor("white"), 2))
            for box in self._boxes(plan.others, lanes):
                painter.drawRoundedRect(box, 5, 5)
            painter.setPen(QPen(QColor("white"), 1))
            painter.setBrush(QColor(MARK))
            painter.drawRects(self._boxes(plan.rejecting, lanes))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(QColor("black"), 2))
            for box in self._boxes([plan.selected] if plan.selected else [], lanes):
                painter.drawRect(box.adjusted(-4, -4, 4, 4))

    def _lanes(self) -> dict[str, QRectF]:
        names = self.plan.lanes
        left = min(max(map(self.fontMetrics().horizontalAdvance, names), default=0), 110) + 12
        height = (self.height() - _AXIS_PX) / max(len(names), 1)
        size = QSizeF(self.width() - left - 6, height - _GAP_PX)
        return {face: QRectF(QPointF(left, 1 + n * height), size) for n, face in enumerate(names)}

    def _stretch(self, lane: QRectF, along_mm: tuple[float, float]) -> QRectF:
        x0, x1 = (min(max(mm / self.plan.length_mm, 0), 1) * lane.width() for mm in along_mm)
        return QRectF(lane.left() + x0, lane.top(), x1 - x0, lane.height())

    def _boxes(self, defects: Sequence[Defect], lanes: Mapping[str, QRectF]) -> list[QRectF]:
        boxes = []
        for defect in (defect for defect in defects[:_DRAWN] if defect.face in lanes):
            lane, across_mm = lanes[defect.face], self.plan.lanes[defect.face].across_mm
            box = self._stretch(lane, defect.along_mm)
            y0, y1 = (
                lane.top() + min(mm / across_mm, 1) * lane.height() for mm in defect.across_mm
            )
            centre = QPointF(box.center().x(), (y0 + y1) / 2)
            box.setSize(QSizeF(max(box.width(), _SMALLEST_PX), max(y1 - y0, _SMALLEST_PX)))
            box.moveCenter(centre)
            boxes.append(box)
        return boxes

    def _paint_axis(self, painter: QPainter, lane: QRectF) -> None:
        least_mm = self.plan.length_mm * _TICK_PX / max(lane.width(), _TICK_PX)
        decade = 10 ** math.floor(math.log10(least_mm))
        step_mm = next(decade * n for n in (1, 2, 5, 10) if decade * n >= least_mm)
        for tick in range(int(self.plan.length_mm / step_mm) + 1):
            x, text = self._stretch(lane, (0, tick * step_mm)).right(), f" {tick * step_mm:g}"
            text += " mm" * (tick == 0)
            painter.drawLine(QPointF(x, lane.bottom()), QPointF(x, lane.bottom() + 8))
            if x + self.fontMetrics().horizontalAdvance(text) < self.width():
                painter.drawText(QPointF(x, self.height() - 3), text)
