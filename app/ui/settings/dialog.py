"""The settings dialog. It is not modal, so the line and its alarms stay within reach."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QStackedWidget, QWidget

from app.errors import ConfigError
from app.inspection.runner import Phase
from app.store.audit import Act
from app.ui.asking import ask_first
from app.ui.foot import Message
from app.ui.language import tr
from app.ui.settings.cameras import CamerasPage
from app.ui.settings.engineers import EngineersPage
from app.ui.settings.fields import Values
from app.ui.settings.models import ModelsPage
from app.ui.settings.pages import (
    ConfigPage,
    PlcPage,
    ShiftsPage,
    line_page,
    station_page,
    storage_page,
)
from app.ui.settings.recipes import RecipesPage
from app.ui.shell import Shell
from app.ui.widgets import button, column, row

_NEED_A_RESTART = {"cameras", "line", "acquisition", "plc", "storage", "station"}


class SettingsDialog(QDialog):
    def __init__(self, shell: Shell, parent: QWidget) -> None:
        super().__init__(parent)
        self._shell, self._runner, self.message = shell, shell.runner, Message()
        self.lane = shell.lane(self, self.message.complain)
        self._before: Values | None = None
        self.recipes, self.models = (
            RecipesPage(shell, self.message),
            ModelsPage(shell, self.message),
        )
        self.cameras, self.plc = CamerasPage(shell, self.message), PlcPage(shell)
        self.line, self.storage, self.station = line_page(), storage_page(), station_page()
        self.shifts, self.engineers = ShiftsPage(), EngineersPage(shell, self.message)
        self.titles: dict[ConfigPage | RecipesPage | ModelsPage | EngineersPage, str] = {
            self.recipes: tr("Recipes"),
            self.models: tr("Models"),
            self.cameras: tr("Cameras"),
            self.line: tr("Line"),
            self.plc: tr("PLC"),
            self.storage: tr("Storage"),
            self.shifts: tr("Shifts"),
            self.station: tr("Station"),
            self.engineers: tr("Engineers"),
        }
        self.index, self._stack = QListWidget(), QStackedWidget()
        self.index.setFixedWidth(130)
        for page, title in self.titles.items():
            QListWidgetItem(title, self.index).setSizeHint(QSize(0, 44))
            self._stack.addWidget(page)
        self.index.setCurrentRow(0)
        self.index.currentRowChanged.connect(self._turn)
        self.save = button(tr("Save the settings"), self._save, role="large")
        self.restart = button(tr("Restart the station"), self._restart, role="large")
        self.close_button = button(tr("Close"), self.reject, role="large")
        foot = row((self.message, 1000), None, self.restart, self.save, self.close_button)
        self.setLayout(column((row(self.index, (self._stack, 1), spacing=14), 1), foot, margin=10))
        self.setWindowTitle(tr("Settings"))
        self.resize(QSize(1240, 700).boundedTo(self.screen().availableSize() - QSize(40, 60)))

    def open_page(self, page: QWidget | None = None) -> None:
        """What was entered before an idle logout is still there."""
        if self._before is None:
            self.lane.run(self._read, self._load)
        if page:
            self.index.setCurrentRow(self._stack.indexOf(page))
        self.refresh()
        self.show()
        self.activateWindow()

    def try_model(self, file: Path) -> None:
        self.open_page(self.models)
        self.models.try_file(file)

    def refresh(self) -> None:
        page, runner = list(self.titles)[self.index.currentRow()], self._runner
        page.refresh()
        if self._shell.teaching:
            self._shell.desk.access.touch()
        if isinstance(page, ConfigPage):
            page.setEnabled(self._before is not None)
        self.save.setVisible(isinstance(page, ConfigPage))
        saved, running = runner.config, runner.started_with
        stale = any(getattr(saved, key) != getattr(running, key) for key in _NEED_A_RESTART)
        stale |= (saved.detector.device, saved.recipe_folder) != (
            running.detector.device,
            running.recipe_folder,
        )
        self.restart.setVisible(stale and runner.phase is Phase.RUNNING)

    def reject(self) -> None:
        try:
            unsaved = self._before is not None and self._after() != self._before
        except ConfigError:
            unsaved = True
        if (unsaved or self.recipes.editor.changed) and self.isVisible():
            ask_first(self, tr("Some changes are not saved."), tr("Undo changes"), self._discard)
        else:
            self._discard()

    def _discard(self) -> None:
        self._before = None
        self.recipes.editor.undo.click()
        self.hide()

    def _turn(self, place: int) -> None:
        self._stack.setCurrentIndex(place)
        keys = ", ".join(override.partition("=")[0] for override in self._runner.file.overrides)
        hidden = bool(keys) and isinstance(self._stack.currentWidget(), ConfigPage)
        self.message.say(
            tr("For this run, the command line overrides: {keys}").format(keys=keys) * hidden
        )
        self.refresh()

    def _read(self) -> Values:
        self._runner.file.load()  # a file that is not valid is mended in a text editor
        return self._runner.file.values()

    def _load(self, values: Values) -> None:
        self._before = values
        for page in self.titles:
            if isinstance(page, ConfigPage):
                page.load(values)

    def _after(self) -> Values:
        values = self._before or {}
        for page in self.titles:
            if isinstance(page, ConfigPage):
                values = page.applied(values)
        return values

    def _save(self) -> None:
        def saved(_: None) -> None:
            self.message.say(tr("Saved."))
            self.lane.run(self._read, self._load)

        try:
            if self._before is not None:
                self.lane.run(
                    partial(self._shell.desk.save_config, self._before, self._after()), saved
                )
        except ConfigError as error:
            self.message.complain(str(error))

    def _restart(self) -> None:
        def restart() -> None:
            self._runner.stop(and_start=True)
            self.lane.run(partial(self._shell.desk.note, Act.START, restart=True))

        question = tr(
            "Restart with the new settings? Profiles that pass meanwhile are not inspected."
        )
        ask_first(self, question, tr("Restart the station"), restart)
