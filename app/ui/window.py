"""The live window. It pulls the station's newest state on a timer, so no backlog can form."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QMainWindow, QVBoxLayout, QWidget

from app.inspection.state import LiveFrame, State
from app.ui.panels import Counters, RecentProfiles, VerdictPanel
from app.ui.picture import Picture
from app.ui.theme import STYLE_SHEET, label

_REFRESH_MS = 66


class StationWindow(QMainWindow):
    def __init__(self, newest_state: Callable[[], State]) -> None:
        super().__init__()
        self._newest_state = newest_state
        self._shown: State | None = None
        self.badge, self.detector = label("badge"), label("caption", wrap=True)
        self.alarm = label("alarm", wrap=True)
        self.live, self.live_caption = Picture(labelled=True), label("caption", wrap=True)
        self.overview, self.overview_caption = Picture(labelled=False), label("caption", wrap=True)
        self.verdict, self.counters, self.recent = VerdictPanel(), Counters(), RecentProfiles()
        self.setWindowTitle("Alusight")
        self.setStyleSheet(STYLE_SHEET)
        self.setCentralWidget(self._laid_out())
        self.resize(1360, 860)
        self.live.show_text("Waiting for the first frame")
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
        pictures.addWidget(self.live_caption)
        pictures.addWidget(self.live, 7)
        pictures.addWidget(self.overview_caption)
        pictures.addWidget(self.overview, 2)
        side = QWidget()
        side.setFixedWidth(440)
        figures = QVBoxLayout(side)
        figures.setContentsMargins(0, 0, 0, 0)
        for widget in (self.verdict, self.counters, self.recent):
            figures.addWidget(widget)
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
        self.badge.setText(f"{state.source.upper()} · not production" + " · ended" * state.finished)
        self.detector.setText(f"{state.detector.device}  ·  model {state.detector.model}")
        warnings = [text for text in (state.alarm, *state.detector.notices) if text]
        self.alarm.setText("\n".join(f"▲ {text}" for text in warnings))
        self.alarm.setVisible(bool(warnings))
        if state.live and (shown is None or state.live is not shown.live):
            self._show_live(state.live)
        if state.recent and (shown is None or state.recent is not shown.recent):
            self._show_results(state)
        if state.finished and state.alarm:  # an old pass must not stand on a dead station
            self.verdict.show_idle("STOPPED", "Nothing is being inspected.")

    def _show_live(self, live: LiveFrame) -> None:
        frame = live.frame
        outcome = f"▲ {live.fault}" if live.fault else f"inspected in {live.detect_ms:.0f} ms"
        self.live_caption.setText(
            f"Live  ·  {frame.part_id}, frame {frame.index + 1}  ·  {outcome}"
        )
        if frame.image is None:
            self.live.show_text("No image")
        else:
            self.live.show_image(frame.image, live.defects, frame.image.shape[1])

    def _show_results(self, state: State) -> None:
        last = state.recent[0]
        self.verdict.show_result(last)
        self.counters.show_counts(state.counts)
        self.recent.show_results(state.recent)
        self.overview_caption.setText(f"Last profile, end to end  ·  {last.part_id}")
        profile = last.profile
        if profile.overview is None:
            self.overview.show_text("No image")
        else:
            self.overview.show_image(profile.overview, profile.defects, profile.extent_wh[0])
