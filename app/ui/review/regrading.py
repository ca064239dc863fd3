"""Tries a draft of a recipe on the filtered profiles."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from app.inspection.recipes.recipe import Recipe
from app.quality.regrading import Change, Regrading, regrade
from app.store.filter import Filter
from app.ui.language import tr
from app.ui.review.evidence import EvidenceDialog
from app.ui.settings.recipe_editor import RecipeEditor
from app.ui.shell import Shell
from app.ui.widgets import Table, button, column, holder, label, row
from app.ui.words import count_texts, verdict_cell


class RegradingTab(QWidget):
    def __init__(
        self, shell: Shell, wanted: Callable[[], Filter], evidence: EvidenceDialog
    ) -> None:
        super().__init__()
        self._shell, self._wanted, self._lane = shell, wanted, shell.lane(self)
        self._changes: list[Change] = []
        self.editor = RecipeEditor(shell, shell.told.emit)
        self.run = button(tr("Regrade the filtered profiles"), self._regrade)
        self.editor.bar.addWidget(self.run)
        self.totals = Table(["", *count_texts(Counter())], stretching=0)
        self.totals.setFixedHeight(108)
        hint = tr(
            "Change the recipe, and regrade to see what it would have done. No record changes."
        )
        self.summary = label(hint, wrap=True)
        self.changes = Table([tr("Part id"), tr("Was"), tr("Would be"), tr("Reason")])
        self.changes.cellDoubleClicked.connect(
            lambda place, _: evidence.show_profile(self._changes[place].id)
        )
        results = row((column(self.totals, self.summary, None), 2), (self.changes, 3), margin=4)
        self._results = self.editor.tabs.addTab(holder(results), tr("Result"))
        self.setLayout(column(self.editor))
        self.setContentsMargins(0, 6, 0, 0)

    def refresh(self) -> None:
        self.editor.list_recipes()

    def _regrade(self) -> None:
        def start(draft: Recipe) -> None:
            job = partial(regrade, self._shell.database.data_dir, self._wanted(), draft)
            self._shell.start_job(tr("Regrading"), job, self, self._show)

        drafted = self._shell.desk.drafted
        self.editor.with_edit(lambda *edit: self._lane.run(partial(drafted, *edit), start))

    def _show(self, result: Regrading) -> None:
        sides = {tr("As inspected"): result.before, tr("With the draft"): result.after}
        self.totals.show_rows([[side, *count_texts(n).values()] for side, n in sides.items()])
        texts = [
            tr("Would now pass: {n}.").format(n=result.newly_passed),
            tr("Would no longer pass: {n}.").format(n=result.newly_failed),
        ]
        if result.confirmed_passed:
            text = tr("Would now pass with a defect that an engineer confirmed: {n}.")
            texts.append("\n▲ " + text.format(n=result.confirmed_passed))
        if result.unmeasured:
            texts.append(tr("Left out for want of millimetres: {n}.").format(n=result.unmeasured))
        self.summary.setText(" ".join(texts))
        self.editor.tabs.setCurrentIndex(self._results)
        self._changes = result.changes
        self.changes.show_rows(
            [
                [
                    each.part_id,
                    verdict_cell(each.before),
                    verdict_cell(each.after.verdict),
                    each.after.reason,
                ]
                for each in result.changes
            ]
        )
