from contextlib import ExitStack

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QLineEdit, QMessageBox

from app.config_file import ConfigFile
from app.inspection.runner import Phase, Runner
from app.store.audit import read_entries
from app.store.filter import Filter
from app.store.log import read_log
from app.ui.language import use_language
from app.ui.session import open_window
from tests.stations import PASSWORD, SIMULATED


class User:
    """Works the real widgets with mouse and keyboard."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.shell = qtbot, window, window.shell
        self.runner = window.shell.runner

    def __getattr__(self, name):
        return getattr(self.window.screens, name)

    def sees(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)

    def running(self):
        self.sees(lambda: self.runner.phase is not Phase.STARTING)
        assert self.runner.error is None

    def counted(self):
        return self.runner.state.counts.total() if self.runner.state else 0

    def click(self, widget, at=None):
        self.sees(lambda: widget.isVisible() and widget.isEnabled())
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())

    def click_row(self, table, place, column=0):
        self.sees(lambda: table.rowCount() > place and table.isEnabled())
        self.click(table.viewport(), table.visualItemRect(table.item(place, column)).center())

    def drag(self, widget, start, end):
        QTest.mousePress(widget, Qt.MouseButton.LeftButton, pos=start)
        QTest.mouseMove(widget, end)
        QTest.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=end)

    def press(self, keys, window=None):
        window = window or self.window
        window.activateWindow()
        self.sees(window.isActiveWindow)
        for key in keys.split():
            QTest.keySequence(QApplication.focusWidget() or window, QKeySequence(key))

    def type(self, field, text):
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClicks(field, text)

    def type_in_cell(self, table, place, column, text):
        self.click_row(table, place, column)
        self.sees(lambda: table.indexWidget(table.model().index(place, column)))
        self.type(table.indexWidget(table.model().index(place, column)), text)

    def pick(self, choice, text):
        self.sees(lambda: choice.findText(text) >= 0 and choice.isEnabled())
        choice.setCurrentText(text)
        choice.activated.emit(choice.currentIndex())

    def dialog(self, kind):
        def shown():
            return [each for each in self.window.findChildren(kind) if each.isVisible()]

        self.sees(shown)
        return shown()[0]

    def name_file(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def answer(self, text):
        dialog = self.dialog(QInputDialog)
        dialog.setTextValue(text)
        dialog.accept()

    def agree(self):
        box = self.dialog(QMessageBox)
        [yes] = (b for b in box.buttons() if box.buttonRole(b) is QMessageBox.ButtonRole.AcceptRole)
        self.click(yes)

    def log_in(self, name="qa", password=PASSWORD):
        """When the window has asked for it."""
        self.sees(self.login.isVisible)
        self.type(self.login.name, name)
        for field in (self.login.password, self.login.again):
            self.type(field, password)
        QTest.keyClick(self.login.password, Qt.Key.Key_Return)
        self.sees(lambda: not self.login.isVisible() or self.login.problem.text())

    def open_settings(self, page):
        self.press("F3")
        if not self.shell.desk.access.engineer:
            self.log_in()
        settings = self.settings
        self.sees(settings.isVisible)
        page = getattr(settings, page)
        item = settings.index.item(list(settings.titles).index(page))
        self.click(settings.index.viewport(), settings.index.visualItemRect(item).center())
        self.sees(lambda: page.isVisible() and page.isEnabled())
        return page

    def records(self, **wanted):
        with read_log(self.runner.data_dir, Filter(**wanted)) as records:
            return list(records)

    def trail(self, *acts):
        return read_entries(self.shell.database, *acts)


@pytest.fixture
def launch(qtbot, tmp_path):
    """Opens the window on a configuration, with recipes given as name=text."""
    with ExitStack() as stack:

        def launch(config=SIMULATED, overrides=(), recipes=None, **keys):
            (tmp_path / "config.toml").write_text(config)
            (tmp_path / "data" / "recipes").mkdir(parents=True, exist_ok=True)
            for name, text in (recipes or {}).items():
                (tmp_path / "data" / "recipes" / f"{name}.toml").write_text(text)
            file = ConfigFile(tmp_path / "config.toml", ["window.language=en", *overrides])
            stack.callback(QApplication.sendPostedEvents, None, QEvent.Type.DeferredDelete)
            window = stack.enter_context(open_window(Runner(file, **keys)))
            stack.callback(window.deleteLater)
            stack.callback(use_language, "en")
            window.resize(1366, 768)
            return User(qtbot, window)

        yield launch
