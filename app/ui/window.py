"""The live window. It pulls the station's newest state on a timer, so no backlog can form."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QMainWindow, QVBoxLayout, QWidget

from app.inspection.state import State
from app.ui.faces import Faces
from app.ui.panels import Counters, RecentProfiles, VerdictPanel
from app.ui.picture import Picture
from app.ui.theme import STYLE_SHEET, label
from app.verdict import Verdict

_REFRESH_MS = 66


class StationWindow(QMainWindow):
    def __init__(self, newest_state: Callable[[], State]) -> None:
        super().__init__()
        self._newest_state = newest_state
        self._shown: State | None = None
        self.badge, self.detector = label("badge"), label("caption", wrap=True)
        self.alarm = label("alarm", wrap=True)
        self.faces = Faces(list(newest_state().setup.layout.mm_per_px))
        self.overview, self.overview_caption = Picture(labelled=False), label("caption", wrap=True)
        self.verdict, self.counters, self.recent = VerdictPanel(), Counters(), RecentProfiles()
        self.setWindowTitle("Alusight")
        self.setStyleSheet(STYLE_SHEET)
        self.setCentralWidget(self._laid_out())
        self.resize(1360, 860)
        self.refresh()
        timer = QTimer(self)
        timer.timeout.connect(self.refresh)
        timer.start(_REFRESH_MS)

    def _laid_out(self) -> QWidget:
        header = QHBoxLayout()
        header.setSpacing(16)
        header.addWidget(label("title", "Alusight"))
        header.addWidget(self.badge)
        header.addWidget(self.detector, 1)
        pictures = QVBoxLayout()
        pictures.addWidget(self.faces, 7)
        pictures.addWidget(self.overview_caption)
        pictures.addWidget(self.overview, 2)
        side = QWidget()
        side.setFixedWidth(440)
        figures = QVBoxLayout(side)
        figures.setContentsMargins(0, 0, 0, 0)
        figures.addWidget(self.verdict)
        figures.addWidget(self.counters)
        figures.addWidget(self.recent, 1)
        body = QHBoxLayout()
        body.addLayout(pictures, 1)
        body.addWidget(side)
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setSpacing(10)
        layout.addLayout(header)
        layout.addWidget(self.alarm)
        layout.addLayout(body, 1)
        return page

    def refresh(self) -> None:
        state, shown = self._newest_state(), self._shown
        if state is shown:
            return
        self._shown = state
        kind, detector = state.setup.layout.kind, state.setup.detector
        source = "LIVE" if kind == "camera" else f"{kind.upper()} · not production"
        self.badge.setText(source + " · shadow" * state.shadow + " · ended" * state.finished)
        self.detector.setText(
            f"recipe {state.setup.recipe.name or 'none'}  ·  model {detector.model}  ·  "
            f"{detector.device}  ·  PLC {state.plc}"
        )
        alarms = [f"Not ready: {fault.text}" for fault in state.faults]
        warnings = [text for text in (state.crash, *alarms, *detector.notices) if text]
        self.alarm.setText("\n".join(f"▲ {text}" for text in warnings))
        self.alarm.setVisible(bool(warnings))
        self.faces.show_state(state.live, state.cameras)
        news = shown is None or state.recent is not shown.recent
        if state.recent and news:
            self._show_results(state)
        if news or shown is None or (state.faults, state.crash) != (shown.faults, shown.crash):
            self._show_verdict(state)

    def _show_verdict(self, state: State) -> None:
        """An old pass must not stand on a station that can pass nothing."""
        last = state.recent[0] if state.recent else None
        if state.crash:
            self.verdict.show_idle("STOPPED", "Nothing is being inspected.")
        elif state.faults and (last is None or last.grade.verdict is Verdict.PASS):
            self.verdict.show_idle("NOT READY", "No profile can pass.")
        elif last:
            self.verdict.show_result(last)
        else:
            self.verdict.show_idle("WAITING", "No profile has been inspected yet.")

    def _show_results(self, state: State) -> None:
        self.counters.show_counts(state.counts)
        self.recent.show_results(state.recent)
        self.overview_caption.setText(f"Last profile, end to end  ·  {state.recent[0].part_id}")
        if overview := state.overview:
            self.overview.show_image(overview.image, overview.defects, overview.image.shape[1])
        else:
            self.overview.show_text("No image")
