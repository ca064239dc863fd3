"""The Pareto, control and position charts, for the screen and for paper."""

import html
import itertools
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QGridLayout, QWidget

from app.config import MAX_CAMERAS
from app.store.figures import Control, Figures, Histogram
from app.ui.language import class_label, tr
from app.ui.theme import MARK
from app.ui.widgets import column, label

_CLASSES_SHOWN = 8
_BAR = "#8a939d"
_FACE_COLOURS = ("#8a939d", "#4f9bd9", "#b189d6", "#3fb0a8")
_FACE_LINES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine)
_TIMES_NAMED = 3
_BETWEEN_MS = 25


class Charts(QWidget):
    """Its items are made once. Any thread may collect garbage, and none but this may free them."""

    def __init__(self) -> None:
        super().__init__()
        self._ink, dashed = self.palette().text().color(), Qt.PenStyle.DashLine
        self.undrawn: list[Callable[[], None]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self.pareto = self._plot(tr("Defects by class, and their running total"), "%")
        self.control = self._plot(tr("Reject rate in %, with 3-sigma limits"), None)
        self.along = self._plot(tr("Defects along the profile"), tr("mm from the leading end"))
        self.across = self._plot(
            tr("Defects across the profile"), tr("mm from the top of the frame")
        )
        self.bars = pg.BarGraphItem(x0=0, y=[], width=[], height=0.6, brush=_BAR, pen=None)
        self.pareto.addItem(self.bars)
        self.pareto.invertY()
        self.pareto.setXRange(0, 104, padding=0)
        dots = {"pen": pg.mkPen(self._ink), "symbol": "o", "symbolSize": 6, "symbolPen": None}
        self._total = self.pareto.plot(symbolBrush=self._ink, **dots)
        self.rates = self.control.plot(symbolBrush=self._ink, **dots)
        self._limits = [self.control.plot(pen=pg.mkPen(_BAR, style=dashed)) for _ in range(2)]
        self._mean = self.control.plot(pen=pg.mkPen(_BAR))
        self.outliers = self.control.plot(pen=None, symbol="t1", symbolSize=14, symbolBrush=MARK)
        self._curves = {plot: self._face_curves(plot) for plot in (self.along, self.across)}

    def show_figures(self, figures: Figures) -> None:
        """One chart after another, so that the window answers between them."""
        self.undrawn = [
            partial(self._show_classes, figures.classes),
            partial(self._show_control, figures.control),
            partial(self._show_positions, self.along, figures.along),
            partial(self._show_positions, self.across, figures.across),
        ]
        self._draw_next()

    def _draw_next(self) -> None:
        if self.undrawn:
            self.undrawn.pop(0)()
            QTimer.singleShot(_BETWEEN_MS, self, self._draw_next)

    def _plot(self, title: str, unit: str | None) -> pg.PlotItem:
        widget = pg.PlotWidget(background=self.palette().alternateBase().color(), enableMenu=False)
        plot = widget.getPlotItem()
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.layout.setContentsMargins(6, 10, 16, 4)
        for side in ("left", "bottom"):
            axis = plot.getAxis(side)
            axis.setPen(_BAR)
            axis.setTextPen(self._ink)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1, hideOverlappingLabels=False)
        if unit:
            plot.setLabel("bottom", unit, color=self._ink.name())
        place = divmod(self._grid.count(), 2)
        self._grid.addLayout(column(label(title, "heading"), widget, spacing=2), *place)
        self._grid.setColumnStretch(place[1], 1)
        return plot

    def _face_curves(self, plot: pg.PlotItem) -> list[pg.PlotDataItem]:
        plot.addLegend(offset=(-4, 1), labelTextColor=self._ink, colCount=4)
        pens = zip(itertools.cycle(_FACE_COLOURS), itertools.cycle(_FACE_LINES))
        return [
            plot.plot(pen=pg.mkPen(colour, width=2, style=line))
            for colour, line in itertools.islice(pens, MAX_CAMERAS)
        ]

    def _show_classes(self, classes: list[tuple[str, int]]) -> None:
        shown = [(class_label(name)[:24], count) for name, count in classes[:_CLASSES_SHOWN]]
        if rest := sum(count for _, count in classes[_CLASSES_SHOWN:]):
            shown.append((tr("others"), rest))
        counts, places = np.array([count for _, count in shown]), np.arange(len(shown))
        shares = 100 * counts / max(counts.sum(), 1)
        self.bars.setOpts(y=places, width=shares)
        self._total.setData(np.cumsum(shares), places)
        names = [f"{name}  {count:,}" for name, count in shown]
        axis = self.pareto.getAxis("left")
        axis.setTicks([list(enumerate(names))])
        axis.setWidth(max(map(self.fontMetrics().horizontalAdvance, names), default=0) + 14)
        self.pareto.setYRange(-0.6, max(len(shown), 3) - 0.4, padding=0)

    def _show_control(self, control: Control) -> None:
        places, rates, out = (
            np.arange(len(control.rates)),
            100 * control.rates,
            control.out_of_control,
        )
        self.rates.setData(places, rates)
        self.outliers.setData(places[out], rates[out])
        edges = np.repeat(places, 2) + np.tile([-0.5, 0.5], len(places))
        levels = (*control.limits, np.full(len(places), control.mean))
        for curve, level in zip((*self._limits, self._mean), levels, strict=True):
            curve.setData(edges, 100 * np.repeat(level, 2))
        top = max(rates.max(initial=1), 100 * control.limits[1].max(initial=0))
        self.control.setRange(xRange=(-0.5, len(places) - 0.5), yRange=(0, 1.1 * top), padding=0.02)
        named = {int((n + 0.5) * len(places) / _TIMES_NAMED) for n in range(_TIMES_NAMED)}
        long = len(places) and control.at_s[-1] - control.at_s[0] > 30 * 86400
        form = "%Y-%m-%d" if long else "%m-%d %H:%M"
        ticks = [
            (n, time.strftime(form, time.localtime(control.at_s[n]))) for n in places if n in named
        ]
        self.control.getAxis("bottom").setTicks([ticks])
        size = int(control.sizes.min()) if len(places) else 0
        unit = tr("profiles in each point: {n}").format(n=f"{size:,}")
        self.control.setLabel("bottom", unit, color=self._ink.name())

    def _show_positions(self, plot: pg.PlotItem, histogram: Histogram) -> None:
        plot.legend.clear()
        faces = list(histogram.counts.items())[:MAX_CAMERAS]
        for curve, entry in itertools.zip_longest(self._curves[plot], faces):
            if entry is None:
                curve.setData([], [])
                continue
            face, counts = entry
            edges = np.arange(len(counts) + 1) * histogram.step_mm
            curve.setData(np.repeat(edges, 2)[1:-1], np.repeat(counts, 2))
            plot.legend.addItem(curve, html.escape(face))
        most = max((int(counts.max()) for _, counts in faces), default=0)
        plot.setYRange(0, max(1.3 * most, 5), padding=0.02)
