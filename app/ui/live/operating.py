"""What the operator enters and presses."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QFrame, QGridLayout

from app.inspection.runner import Phase
from app.store.audit import Act
from app.ui.asking import ask_first
from app.ui.language import tr
from app.ui.shell import Shell
from app.ui.widgets import Choice, button, column, entry, label, row
from app.ui.words import recipe_text

_LONGEST_ENTRY = 100


class Operating(QFrame):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._runner, self._controls = shell, shell.runner, shell.runner.controls
        self._lane = shell.lane(self)
        self.recipe, self._recipe_label = Choice(on_choice=self._choose), label()
        self.recipe.setObjectName("large")
        self.fields = {key: entry(role="large") for key in ("lot", "die", "order")}
        grid = QGridLayout()
        grid.addWidget(self._recipe_label, 0, 0)
        grid.addWidget(self.recipe, 0, 1, 1, 3)
        places = ((1, 0, 3), (2, 0, 1), (2, 2, 1))
        titles = (tr("Lot"), tr("Die"), tr("Order"))
        for (key, field), title, (y, x, span) in zip(
            self.fields.items(), titles, places, strict=True
        ):
            field.setMaxLength(_LONGEST_ENTRY)
            field.setText(getattr(self._controls.job, key) or "")
            field.editingFinished.connect(partial(self._enter, key))
            field.returnPressed.connect(partial(self._move_on, key))
            grid.addWidget(label(title), y, x)
            grid.addWidget(field, y, x + 1, 1, span)
        self.start = button(tr("Start"), self._start, "F5", "large")
        self.stop = button(tr("Stop"), self._stop, "F6", "large")
        self.check_bar = button(tr("Check bar"), self._arm, "F7", "large")
        self.check_bar.setCheckable(True)
        self.setObjectName("panel")
        self.setLayout(column(grid, row(self.start, self.stop, self.check_bar), margin=8))
        self.recipe.offer([(recipe_text(self._runner.recipe_name), self._runner.recipe_name)])

    def list_recipes(self) -> None:
        def offer(names: list[str]) -> None:
            every = dict.fromkeys([None, *names, self._runner.recipe_name])
            if not self.recipe.view().isVisible():
                self.recipe.offer((recipe_text(name), name) for name in every)

        self._lane.latest(lambda: [file.stem for file in self._shell.desk.book.files()], offer)

    def scan(self, key: str = "lot") -> None:
        """What is typed next takes the place of the field's text."""
        self.fields[key].setFocus()
        self.fields[key].selectAll()

    def refresh(self) -> None:
        runner, phase = self._runner, self._runner.phase
        station = runner.station if phase is Phase.RUNNING else None
        by_plc = bool(station and station.plc.requested_recipe)
        self._recipe_label.setText(tr("Recipe (PLC)") if by_plc else tr("Recipe"))
        self.recipe.setEnabled(not by_plc)
        if not (self.recipe.view().isVisible() or self._shell.commands.busy):
            self.recipe.choose(runner.recipe_name)
        self.start.setEnabled(phase is Phase.STOPPED)
        self.stop.setEnabled(phase in (Phase.STARTING, Phase.RUNNING))
        self.check_bar.setChecked(self._controls.check_bar)

    def _enter(self, key: str) -> None:
        text = "".join(filter(str.isprintable, self.fields[key].text())).strip()
        self._controls.job = replace(self._controls.job, **{key: text or None})

    def _move_on(self, key: str) -> None:
        """A scanner ends each code with Enter. The next code is for the next field."""
        keys = list(self.fields)
        self.scan(keys[(keys.index(key) + 1) % len(keys)])

    def _choose(self) -> None:
        name = self.recipe.value
        self._shell.commands.run(partial(self._runner.choose, name))
        self._note(Act.CHOOSE_RECIPE, name or "")

    def _start(self) -> None:
        self._shell.previewed.clear()
        self._runner.start()
        self._note(Act.START)

    def _stop(self) -> None:
        def stop() -> None:
            self._runner.stop()
            self._note(Act.STOP)

        if self._runner.started_with.uses_cameras:
            question = tr("Stop inspecting? No profile passes until the station is started again.")
            ask_first(self, question, tr("Stop"), stop)
        else:
            stop()

    def _arm(self) -> None:
        self._controls.check_bar = armed = self.check_bar.isChecked()
        self._shell.tell(tr("The next profile is taken for the check bar.") * armed)

    def _note(self, act: Act, subject: str = "") -> None:
        self._shell.commands.run(partial(self._shell.desk.note, act, subject))
