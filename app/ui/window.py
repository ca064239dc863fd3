"""The main window: its header, alarms and pages."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QWidget

from app.inspection.runner import Phase
from app.ui.activity import Activity
from app.ui.alarm_bar import AlarmBar
from app.ui.asking import ask_first
from app.ui.foot import Foot
from app.ui.language import tr, use_language
from app.ui.live.page import LivePage
from app.ui.live.verdict import standing
from app.ui.login import LoginDialog
from app.ui.review.evidence import EvidenceDialog
from app.ui.review.page import ReviewPage
from app.ui.settings.dialog import SettingsDialog
from app.ui.shell import Shell
from app.ui.widgets import Line, bind, button, column, label, row
from app.ui.words import DOT, source_text

_REFRESH_MS = 100


class Screens(QWidget):
    """Everything that has words on it. It is built anew for another language."""

    def __init__(self, shell: Shell, window: "StationWindow") -> None:
        super().__init__(window)
        self._shell = shell
        self.login, self.evidence = LoginDialog(shell, self), EvidenceDialog(shell, self)
        self.live, self.review = LivePage(shell), ReviewPage(shell, self.evidence)
        self.pages = QStackedWidget()
        self.pages.setMinimumHeight(
            300
        )  # so that no alarm or message pushes the window off the screen
        self.alarms, self.foot = AlarmBar(shell), Foot(shell)
        self.settings = SettingsDialog(shell, self)
        self.badge, self.summary = label(role="badge"), Line()
        self.badge.setFixedHeight(32)
        self.tabs = {
            self.live: button(tr("Live"), lambda: self.turn_to(self.live), "F1", "large"),
            self.review: button(tr("Review"), lambda: self.turn_to(self.review), "F2", "large"),
        }
        for page, tab in self.tabs.items():
            self.pages.addWidget(page)
            tab.setCheckable(True)
        self.open_settings = button(tr("Settings"), self._open_settings, "F3", "large")
        self.engineer = button("", self._log_in_or_out, role="large")
        other = "English" if shell.language == "zh" else "中文"
        self.language = button(other, window.switch_language, role="large")
        full_screen = button("⤢", window.toggle_full_screen, "F11", "large")
        header = row(
            *(label("Alusight", "title"), self.badge, (self.summary, 1)),
            *(*self.tabs.values(), self.open_settings, self.engineer, self.language, full_screen),
        )
        self.setLayout(column(header, self.alarms, (self.pages, 1), self.foot, margin=8))
        self.live.rejects.chosen.connect(self.evidence.show_profile)
        shell.login_needed.connect(self.login.ask)
        shell.model_offered.connect(self._try_model)
        operating = self.live.operating
        clicked = (
            *(*self.tabs.values(), self.open_settings, self.alarms.acknowledge),
            *(operating.start, operating.stop, operating.check_bar),
        )
        acts = (*(each.click for each in clicked), self._scan, self._open_last_reject)
        for number, act in enumerate(acts, 1):
            bind(self, f"F{number}", act, anywhere=True)
        bind(self, "F11", full_screen.click, anywhere=True)
        bind(self, "Ctrl+L", self.engineer.click, anywhere=True)

    def rehearse(self) -> None:
        """Paints the larger pages unseen, before the station starts. The first time is slow."""
        self.review.statistics.resize(self.size())
        for page in (self.review, self.review.statistics, self.settings, self.evidence):
            page.grab()

    def turn_to(self, page: QWidget) -> None:
        self.pages.setCurrentWidget(page)
        for own, tab in self.tabs.items():
            tab.setChecked(own is page)
        if page is self.live:
            self.live.operating.scan()
        self.refresh()

    def refresh(self) -> None:
        runner, engineer = self._shell.runner, self._shell.desk.access.engineer
        config, watched = runner.started_with, self.pages.currentWidget() is self.live
        real = config.source == "camera"
        kind = [tr("Production")] if real else [source_text(config.source), tr("not production")]
        self.badge.setText(" · ".join([*kind, *[tr("shadow")] * config.plc.shadow]))
        if watched:
            self.summary.setText(state.setup.detector.model if (state := runner.state) else "")
            self.live.refresh()
        else:
            now = standing(runner)
            self.summary.setText(DOT.join(filter(None, (now.word, now.part))))
        name = self.fontMetrics().elidedText(engineer or "", Qt.TextElideMode.ElideRight, 80)
        log_out = tr("Log out {name}").format(name=name.replace("&", "&&"))
        self.engineer.setText(log_out if engineer else tr("Log in"))
        self.alarms.refresh()
        self.foot.refresh()
        if engineer is None:
            self.settings.hide()
        elif self.settings.isVisible():
            self.settings.refresh()

    def notice_input(self) -> None:
        """What an operator does on the live page must not keep an engineer logged in."""
        in_dialog = QApplication.activeWindow() is not self.window()
        if in_dialog or self.pages.currentWidget() is self.review:
            self._shell.desk.access.touch()

    def _open_settings(self) -> None:
        self._shell.as_engineer(self.settings.open_page)

    def _try_model(self, file: Path) -> None:
        self._shell.as_engineer(lambda: self.settings.try_model(file))

    def _log_in_or_out(self) -> None:
        if self._shell.desk.access.engineer:
            self._shell.desk.access.log_out()
        else:
            self.login.ask(self.refresh)

    def _scan(self) -> None:
        self.window().activateWindow()
        self.turn_to(self.live)

    def _open_last_reject(self) -> None:
        for listed, _ in self.live.rejects.rejects[:1]:
            self.evidence.show_profile(listed.id)


class StationWindow(QMainWindow):
    def __init__(self, shell: Shell, should_close: Callable[[], bool] = lambda: False) -> None:
        super().__init__()
        self.shell, self._should_close = shell, should_close
        self.setWindowTitle("Alusight")
        self._build()
        self.resize(QSize(1600, 960).boundedTo(self.screen().availableSize()))
        Activity(self, lambda: self.screens.notice_input())
        timer = QTimer(self)
        timer.timeout.connect(self._tick)
        timer.start(_REFRESH_MS)

    def switch_language(self) -> None:
        self.shell.language = use_language("en" if self.shell.language == "zh" else "zh")
        reviewing = self.screens.pages.currentWidget() is self.screens.review
        self.screens.settings.hide()
        self._build(reviewing)

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def closeEvent(self, event: QCloseEvent) -> None:
        runner = self.shell.runner
        inspecting = runner.phase is Phase.RUNNING and runner.started_with.source == "camera"
        if inspecting and event.spontaneous():
            event.ignore()
            question = tr("Close Alusight? No profile passes until it is started again.")
            ask_first(self, question, tr("Close"), self.close)

    def _build(self, reviewing: bool = False) -> None:
        self.screens = Screens(self.shell, self)
        self.setCentralWidget(self.screens)
        self.screens.turn_to(self.screens.review if reviewing else self.screens.live)

    def _tick(self) -> None:
        if self._should_close():
            self.close()
        elif not self.shell.closed:
            self.screens.refresh()
