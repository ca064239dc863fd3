"""Edits one recipe at a time. Review uses it for drafts, and the settings for the real thing."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from app.errors import ConfigError
from app.inspection.recipes.recipe import KnownDefect, RecipeFile, Rule
from app.ui.asking import ask_first, ask_text
from app.ui.language import class_label, tr
from app.ui.settings.fields import Values, fields_of
from app.ui.settings.forms import Form, Rows
from app.ui.settings.zones import Zones
from app.ui.shell import Shell
from app.ui.widgets import Choice, Line, button, column, holder, label, row


class RecipeEditor(QWidget):
    def __init__(self, shell: Shell, tell: Callable[[str, bool], object]) -> None:
        super().__init__()
        self._shell, self._desk, self._tell = shell, shell.desk, tell
        self.lane = shell.lane(self, lambda cause: tell(cause, True))
        self.name: str | None = None
        self._before: Values = {}
        self.recipes = Choice(on_choice=self._turn)
        self.add = button(tr("Add"), partial(self._ask_name, copy=False))
        self.copy = button(tr("Copy"), partial(self._ask_name, copy=True))
        self.save = button(tr("Save the recipe"), lambda: shell.as_engineer(self._save))
        self.undo = button(tr("Undo changes"), lambda: self._open(self.name))
        rule = {
            "class": tr("Classes"),
            "zone": tr("Zone"),
            "min_score": tr("From score"),
            "ignore_below_mm": tr("Ignore below, mm"),
            "reject_above_mm": tr("Reject above, mm"),
            "max_per_metre": tr("Most per metre"),
            "always_reject": tr("Always"),
        }
        general = {
            "number": tr("Number for the PLC"),
            "min_length_mm": tr("Shortest profile, mm"),
            "trim_lead_mm": tr("Trim at the leading end, mm"),
            "trim_tail_mm": tr("Trim at the trailing end, mm"),
            "limits.brightness": tr("Brightness may differ by"),
            "limits.sharpness": tr("Least share of sharpness"),
            "limits.wander_mm": tr("Profile may wander by, mm"),
        }
        known = {
            "class": tr("Class"),
            "face": tr("Face"),
            "at_mm": tr("At, mm"),
            "within_mm": tr("Within, mm"),
        }
        self.rules = Rows(fields_of(Rule, rule), tr("A class without a rule rejects"))
        self.zones, self.general = Zones(shell), Form(fields_of(RecipeFile, general), columns=2)
        self.check_bar = Rows(
            fields_of(KnownDefect, known), tr("The defects that it is known to have")
        )
        self._classes, self.tabs = Line(role="caption"), QTabWidget()
        self.tabs.addTab(
            holder(column(self.rules, self._classes, margin=4, spacing=2)), tr("Rules")
        )
        self.tabs.addTab(self.zones, tr("Bands and zones"))
        self.tabs.addTab(holder(column(self.general, None, margin=8)), tr("General"))
        self.tabs.addTab(holder(column(self.check_bar, margin=4)), tr("Check bar"))
        buttons = (self.add, self.copy, self.undo, self.save)
        self.bar = row(label(tr("Recipe")), (self.recipes, 1), *buttons, spacing=4)
        self.setLayout(column(self.bar, (self.tabs, 1), spacing=2))
        self._show(None, {})

    def list_recipes(self, wanted: str | None = None) -> None:
        """A draft with changes stays open."""

        def show(names: list[str]) -> None:
            self.recipes.offer((name, name) for name in names)
            if wanted or not self.changed:
                liked = (wanted, self.name, self._shell.runner.recipe_name, *names)
                self._open(next((name for name in liked if name in names), None))

        self.lane.run(lambda: [file.stem for file in self._desk.book.files()], show)

    @property
    def changed(self) -> bool:
        try:
            return self._after() != self._before
        except ConfigError:
            return True

    def with_edit(self, act: Callable[[str, Values, Values], object]) -> None:
        """Calls `act` with the recipe's name and its values before and after the changes."""
        try:
            if self.name is None:
                raise ConfigError(tr("There is no recipe yet. Add one first."))
            after = self._after()
        except ConfigError as error:
            self._tell(str(error), True)
        else:
            act(self.name, self._before, after)

    def _after(self) -> Values:
        tables = {
            "rules": self.rules.rows(),
            "check_bar": self.check_bar.rows(),
            **self.zones.tables(),
        }
        values = self.general.applied(self._before) | tables
        return {
            key: value
            for key, value in values.items()
            if key not in tables or value or self._before.get(key) == value
        }

    def _turn(self) -> None:
        wanted = self.recipes.value
        if self.changed:
            self.recipes.choose(self.name)
            question = tr("This recipe has changes that are not saved.")
            ask_first(self, question, tr("Undo changes"), lambda: self._open(wanted))
        else:
            self._open(wanted)

    def _open(self, name: str | None) -> None:
        def read() -> Values:
            self._desk.book.named(name)  # a file that is not valid is mended in a text editor
            return self._desk.recipe_values(name) if name else {}

        def failed(cause: str) -> None:
            self._show(None, {})
            self._tell(cause, True)

        self.lane.run(read, partial(self._show, name), failed)

    def _show(self, name: str | None, values: Values) -> None:
        self.name, self._before = name, values
        self.recipes.choose(name)
        self.rules.load(values.get("rules", []))
        self.check_bar.load(values.get("check_bar", []))
        self.zones.load(values)
        self.general.load(values)
        for part in (self.tabs, self.copy, self.save, self.undo):
            part.setEnabled(name is not None)
        names = state.setup.detector.names if (state := self._shell.runner.state) else []
        named = (n if class_label(n) == n else f"{n} ({class_label(n)})" for n in names)
        self._classes.setText(
            tr("The model in use has: {classes}").format(classes=", ".join(named))
        )

    def _ask_name(self, copy: bool) -> None:
        def add(name: str) -> None:
            work = partial(self._desk.add_recipe, name, self.name if copy else None)
            self.lane.run(work, lambda _: self.list_recipes(name))

        self._shell.as_engineer(lambda: ask_text(self, tr("The new recipe's name"), add))

    def _save(self) -> None:
        def save(name: str, before: Values, after: Values) -> None:
            def saved(_: None) -> None:
                self._tell(tr("Saved. Where it is active, it holds from the next profile."), False)
                self._open(name)

            self.lane.run(partial(self._desk.save_recipe, name, before, after), saved)

        self.with_edit(save)
