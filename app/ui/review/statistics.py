"""The charts of the filtered profiles."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from app.store.figures import Figures, figures_in
from app.store.filter import Filter
from app.ui.charts import Charts
from app.ui.language import tr
from app.ui.shell import Shell
from app.ui.widgets import Line, column
from app.ui.words import DOT, count_texts


class Statistics(QWidget):
    def __init__(self, shell: Shell, wanted: Callable[[], Filter]) -> None:
        super().__init__()
        self._shell, self._wanted, self.lane = shell, wanted, shell.lane(self)
        self.summary, self.charts = Line(), Charts()
        self.setLayout(column(self.summary, (self.charts, 1)))
        self.setContentsMargins(0, 8, 0, 0)

    def prepare(self) -> None:
        """Starts the process that works out the figures, ahead of the first chart."""
        self.lane.run(self._job(Filter(profile_id=0)))

    def refresh(self) -> None:
        self.summary.setText(tr("Counting…"))
        self.lane.latest(self._job(self._wanted()), self._show)

    def _job(self, wanted: Filter) -> Callable[[], Figures]:
        shell = self._shell
        return partial(shell.charts.run, partial(figures_in, shell.database.data_dir, wanted))

    def _show(self, figures: Figures) -> None:
        texts = count_texts(figures.counts) | {tr("Overridden"): f"{figures.overridden:,}"}
        self.summary.setText(DOT.join(f"{title} {text}" for title, text in texts.items()))
        self.charts.show_figures(figures)
