"""The list of profiles, a page at a time, beside the one that is being reviewed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app.store.browsing import PAGE, Listed, read_page
from app.store.filter import Filter
from app.ui.language import tr
from app.ui.review.case_view import CaseView
from app.ui.review.judging import Judging
from app.ui.shell import Shell
from app.ui.widgets import Cell, Line, Table, bind, button, column, row
from app.ui.words import verdict_cell


class Profiles(QWidget):
    def __init__(self, shell: Shell, wanted: Callable[[], Filter]) -> None:
        super().__init__()
        self._shell, self._wanted = shell, wanted
        self.lane, self._row_lane = shell.lane(self), shell.lane(self)
        self.listed: list[Listed] = []
        self._pages: list[int | None] = [None]
        self.table = Table([tr("Time"), tr("Verdict"), tr("Part id"), ""], stretching=2)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.newer = button(tr("Newer"), self._newer)
        self.older = button(tr("Older"), self._older)
        self.view = CaseView(shell, shell.complain)
        self.judging = Judging(shell, self.view, shell.told.emit)
        paging = row(self.newer, self.older, button(tr("Refresh"), self.refresh), spacing=4)
        self._key = Line(tr("✔ reviewed   ✎ overridden   ◆ check bar"), "caption")
        self.setLayout(
            row((column((self.table, 1), self._key, paging, spacing=4), 7), (self.view, 17))
        )
        self.setContentsMargins(0, 6, 0, 0)
        self.table.cellPressed.connect(lambda place, _: self._open(place))
        self.judging.finished.connect(partial(self.step, 1))
        self.judging.changed.connect(self._reread)
        bind(self, "Up", partial(self.step, -1), repeat=True)
        bind(self, "Down", partial(self.step, 1), repeat=True)

    def refresh(self) -> None:
        self._pages = [None]
        self._load()

    def step(self, step: int) -> None:
        place = self.table.currentRow() + step
        if self.lane.busy:
            return
        if 0 <= place < len(self.listed):
            self._open(place)
        elif step > 0 and self.older.isEnabled():
            self._older()
        elif step < 0 and self.newer.isEnabled():
            self._newer(-1)
        elif step > 0:
            self._shell.tell(tr("That was the last profile of the list."))

    def _older(self) -> None:
        if not self.lane.busy:
            self._pages.append(self.listed[-1].id)
            self._load()

    def _newer(self, place: int = 0) -> None:
        if not self.lane.busy:
            self._pages.pop()
            self._load(place)

    def _load(self, place: int = 0) -> None:
        read = partial(read_page, self._shell.database, self._wanted(), self._pages[-1])
        self.lane.latest(read, partial(self._show, place))

    def _show(self, place: int, listed: list[Listed]) -> None:
        self.listed = listed
        self.table.show_rows(list(map(_cells, listed)))
        self.newer.setEnabled(len(self._pages) > 1)
        self.older.setEnabled(len(listed) == PAGE)
        if listed:
            self._open(place % len(listed), focus=False)
        else:
            self.view.clear()
            self.view.picture.show_text(tr("No profile matches the filters"))

    def _open(self, place: int, focus: bool = True) -> None:
        self.table.select(place)
        self.view.open(self.listed[place].id)
        if focus:
            self.view.setFocus()

    def _reread(self, profile_id: int) -> None:
        """The row stays, even if it no longer matches, so that the list holds still."""

        def show(news: list[Listed]) -> None:
            for place, old in enumerate(self.listed):
                if news and old.id == profile_id:
                    self.listed[place] = news[0]
                    self.table.show_row(place, _cells(news[0]))

        self._row_lane.run(
            partial(read_page, self._shell.database, Filter(profile_id=profile_id)), show
        )


def _cells(listed: Listed) -> list[Cell]:
    sign = "✎" if listed.overridden else "◆" if listed.check_bar else "✔" if listed.reviewed else ""
    time = f"{listed.started_at.astimezone():%m-%d %H:%M}"
    return [time, verdict_cell(listed.verdict), listed.part_id, sign]
