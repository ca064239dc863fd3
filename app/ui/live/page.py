"""The live page. It pulls the station's newest state, so no backlog can form."""

import math
import time
from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from app.inspection.defect import Outcome
from app.inspection.runner import Phase
from app.inspection.state import State
from app.shifts import Shift
from app.store.browsing import Listed, count_since, recent_rejects
from app.ui.language import tr
from app.ui.live.faces import Faces
from app.ui.live.operating import Operating
from app.ui.live.rejects import MOST, Rejects, thumbnail
from app.ui.live.verdict import VerdictPanel, standing
from app.ui.profile_map import Lane, Plan, ProfileMap
from app.ui.shell import Shell
from app.ui.widgets import Line, column, holder, label, row
from app.ui.words import DOT, count_texts, source_text
from app.verdict import Verdict
from camera.frame import DEFAULT_FACE

_BOARD_S, _IDLE_BOARD_S = 0.7, 5.0

_Board = tuple[Shift, Counter[Verdict], list[tuple[Listed, QImage | None]]]


class LivePage(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._runner, self._lane = shell, shell.runner, shell.lane(self)
        self._board_at, self._board_of = -math.inf, object()
        self._mapped: object = None
        self._rows: dict[str, int] = {}
        self.faces, self.rejects, self.verdict = Faces(), Rejects(), VerdictPanel()
        self.map, self.map_caption = ProfileMap(lane_px=46), Line(role="caption")
        self.operating, self.shift = Operating(shell), Line(role="caption")
        self.counts = {
            title: label(text, "count") for title, text in count_texts(Counter()).items()
        }
        counts = QGridLayout()
        counts.setVerticalSpacing(0)
        for place, (title, figure) in enumerate(self.counts.items()):
            counts.addWidget(figure, 0, place, Qt.AlignmentFlag.AlignCenter)
            counts.addWidget(label(title, "caption"), 1, place, Qt.AlignmentFlag.AlignCenter)
        shift = holder(column(self.shift, counts, margin=8, spacing=2), "panel")
        self._side = holder(column((self.verdict, 1), shift, self.operating))
        passing = column(self.map_caption, self.map, spacing=2)
        self.setLayout(row((column((self.faces, 5), passing, (self.rejects, 1)), 1), self._side))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._side.setFixedWidth(max(round(0.32 * self.width()), 430))

    def refresh(self) -> None:
        runner, state = self._runner, self._runner.state
        self.verdict.show_standing(standing(runner))
        self.operating.refresh()
        if state and (runner.phase is Phase.RUNNING or runner.ran_out):
            self.faces.show_frames(list(state.setup.layout.mm_per_px), state.live, state.cameras)
            self._show_map(state)
        else:
            names = list(runner.config.cameras) or [DEFAULT_FACE]
            self.faces.show_text(names, tr("Nothing is being inspected"))
        last, age_s = state and state.last, time.monotonic() - self._board_at
        due = age_s > (_IDLE_BOARD_S if last is self._board_of else _BOARD_S)
        if due and not self._lane.busy:
            self._board_at, self._board_of = time.monotonic(), last
            self._lane.run(self._read_board, self._show_board)
            self.operating.list_recipes()

    def _read_board(self) -> _Board:
        """From the records, so that it outlasts a restart and follows overrides."""
        database, source = self._shell.database, self._runner.started_with.source
        shift, rejects = self._runner.controls.shift(), recent_rejects(database, source, MOST)
        pictured = [(listed, thumbnail(file)) for listed, file in rejects]
        return shift, count_since(database, source, shift.since), pictured

    def _show_board(self, board: _Board) -> None:
        shift, counts, rejects = board
        text = tr("Shift {name}, since {time}").format(name=shift.name, time=f"{shift.since:%H:%M}")
        source = self._runner.started_with.source
        self.shift.setText(text + (DOT + source_text(source)) * (source != "camera"))
        for figure, number in zip(self.counts.values(), count_texts(counts).values(), strict=True):
            figure.setText(number)
        self.rejects.show_rejects(rejects)

    def _show_map(self, state: State) -> None:
        passing, last = state.passing, state.last
        if (passing or last) is self._mapped:
            return
        self._mapped, scales = passing or last, state.setup.layout.mm_per_px
        self._rows |= {
            f: len(live.image) for f, live in state.live.items() if live.image is not None
        }
        across_mm = {face: self._rows.get(face, 1) * scale for face, scale in scales.items()}
        if passing:
            lanes = {f: Lane(mm, passing.reached_mm.get(f, 0)) for f, mm in across_mm.items()}
            length_mm = max([last.length_mm if last else 0, *passing.reached_mm.values()])
            self.map.show_plan(Plan(length_mm, lanes, passing.defects))
            self.map_caption.setText(tr("Passing now") + DOT + passing.part_id)
        elif last:
            lanes = {face: Lane(mm, last.length_mm) for face, mm in across_mm.items()}
            rejecting = [defect for defect in last.defects if defect.outcome is Outcome.REJECT]
            self.map.show_plan(
                Plan(last.length_mm, lanes, rejecting, last.defects[len(rejecting) :])
            )
            length = f"{last.length_mm:.0f} mm"
            self.map_caption.setText(DOT.join([tr("Last profile"), last.part_id, length]))
