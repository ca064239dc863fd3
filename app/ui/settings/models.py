"""Swapping a recipe's weights, and rolling them back."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from app.quality import swapping
from app.quality.trial import Card, Trial, read_card, run_trial
from app.ui.asking import ask_file
from app.ui.foot import Message
from app.ui.language import tr
from app.ui.settings.trial_view import TrialView
from app.ui.shell import Shell
from app.ui.widgets import Choice, Line, Table, button, column, entry, label, row
from app.ui.words import DOT, recipe_text
from models.inference.loading import STARTER_MODEL

_CARD_S = 600


class ModelsPage(QWidget):
    def __init__(self, shell: Shell, message: Message) -> None:
        super().__init__()
        self._shell, self._desk, self._message = shell, shell.desk, message
        self.lane = shell.lane(self, self._refused)
        self.trial: Trial | None = None
        self._files: list[Path] = []
        self._previous: Path | None = None
        self.recipes, self.in_use = Choice(on_choice=self._turn), Line()
        self.files = Table([tr("Model"), ""], stretching=0)
        self.files.cellClicked.connect(lambda place, _: self.try_file(self._files[place]))
        self.choose = button(tr("Choose a file…"), self._choose)
        self.roll_back = button(tr("Roll back"), lambda: shell.as_engineer(self._roll_back))
        self.view, self.progress = TrialView(), QProgressBar()
        self.confirmation = entry(tr("To swap all the same, give your reason. It is audited."))
        self.swap = button(tr("Swap"), lambda: shell.as_engineer(self._swap), role="large")
        bar = row(label(tr("Recipe")), (self.recipes, 2), (self.in_use, 3), self.roll_back)
        decision = row((self.progress, 1), (self.confirmation, 1), self.swap)
        decision.setAlignment(Qt.AlignmentFlag.AlignRight)
        sides = ((column((self.files, 1), self.choose), 1), (column((self.view, 1), decision), 2))
        self.setLayout(column(bar, (row(*sides, spacing=16), 1)))

    def showEvent(self, event: QShowEvent) -> None:
        if self.trial is None and not self.lane.busy:
            name = self._shell.runner.recipe_name
            self.recipes.offer([(recipe_text(name), name)])
            self._list()

    def refresh(self) -> None:
        idle, doubtful = not self.lane.busy, bool(self.trial and self.trial.concerns)
        for part in (self.recipes, self.files, self.choose):
            part.setEnabled(idle)
        self.progress.setVisible(not idle)
        self.progress.setValue(round(100 * self._shell.trials.done))
        self.confirmation.setVisible(idle and doubtful)
        confirmed = bool(self.confirmation.text().strip()) or not doubtful
        self.swap.setEnabled(idle and self.trial is not None and confirmed)
        self.roll_back.setEnabled(idle and self._previous is not None)

    def try_file(self, file: Path) -> None:
        runner, worker, name = self._shell.runner, self._shell.trials, self.recipes.value
        about = (runner.config, runner.load, file)

        def try_out() -> Trial:
            try:
                return worker.run(partial(run_trial, *about, name))
            finally:
                worker.rest()

        def carded(card: Card) -> None:
            self.view.show_card(card)
            self.lane.run(try_out, self._tried)

        self._forget(tr("Loading {file}…").format(file=file.name))
        self.lane.run(partial(worker.run, partial(read_card, *about), _CARD_S), carded)

    def _choose(self) -> None:
        ask_file(self, tr("Choose a model"), self.try_file, "*.alusight *.pt *.onnx;;*")

    def _turn(self) -> None:
        self._forget(tr("Choose a model to see its card and try it."))
        self._list()

    def _forget(self, title: str) -> None:
        self.trial = None
        self.view.clear(title)
        self.confirmation.clear()
        self._message.say("")
        self.swap.setEnabled(False)

    def _tried(self, trial: Trial) -> None:
        self.trial = trial
        self.view.show_trial(trial)

    def _refused(self, cause: str) -> None:
        self.trial = None
        self.view.title.setText(tr("Refused. The model in use stays."))
        self._message.complain(cause)

    def _swap(self) -> None:
        if trial := self.trial:
            swap = partial(swapping.swap, self._desk, trial, self.confirmation.text())
            self.lane.run(swap, self._changed)
            self.refresh()

    def _roll_back(self) -> None:
        self.lane.run(partial(swapping.roll_back, self._desk, self.recipes.value), self._changed)
        self.refresh()

    def _changed(self, _: None) -> None:
        self._turn()
        self._message.say(tr("Done. The next profile of this recipe gets the model."))

    def _list(self) -> None:
        desk, name = self._desk, self.recipes.value

        def read() -> tuple[list[str], Path, Path | None, list[Path], list[Path]]:
            model = desk.runner.model_for(desk.book.named(name)) or STARTER_MODEL
            kept = swapping.kept_models(desk.database.data_dir)
            names = [file.stem for file in desk.book.files()]
            return (
                names,
                model,
                swapping.previous_model(desk, name),
                swapping.built_in_models(),
                kept,
            )

        self.lane.run(read, lambda found: self._show(*found), self._message.complain)

    def _show(
        self,
        names: list[str],
        model: Path,
        previous: Path | None,
        built_in: list[Path],
        kept: list[Path],
    ) -> None:
        self.recipes.offer((recipe_text(name), name) for name in (None, *names))
        self._files, self._previous = [*built_in, *kept], previous
        earlier = DOT + tr("before: {model}").format(model=previous.name) if previous else ""
        self.in_use.setText(tr("In use: {model}").format(model=model.name) + earlier)
        rows = [[file.name, tr("built in")] for file in built_in]
        self.files.show_rows([*rows, *([file.name, file.parent.name[:8]] for file in kept)])
        self.files.select(-1)
