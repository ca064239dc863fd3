"""The buttons and keys with which an engineer reviews a profile."""

import itertools
import uuid
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QGridLayout, QWidget
from shiboken6 import isValid

from app.store.case import add_review
from app.store.filter import Filter
from app.store.marks import Action, Review
from app.ui.asking import ask_text
from app.ui.language import class_label, tr
from app.ui.review.boxing import Boxing
from app.ui.review.case_view import CaseView
from app.ui.review.exporting import ask_report
from app.ui.review.override import OverrideDialog
from app.ui.shell import Shell
from app.ui.widgets import Choice, bind, button, entry

_CLASS_KEYS = 9


class Judging(QWidget):
    """Each act shows at once, and is written behind it in order."""

    finished = Signal()
    """Nothing of this profile is left to judge."""
    changed = Signal(int)

    def __init__(self, shell: Shell, view: CaseView, tell: Callable[[str, bool], object]) -> None:
        super().__init__()
        self._shell, self._view, self._tell = shell, view, tell
        self._boxing = Boxing(view)
        self.classes, self.note = Choice(on_choice=self._name), entry(tr("Note (optional)"))
        self.override = OverrideDialog(shell, self, self._overridden)
        acts: dict[str, tuple[str, Callable[[], object]]] = {
            "C": (tr("Confirm"), partial(self._judge, Action.CONFIRMED)),
            "F": (tr("False alarm"), partial(self._judge, Action.FALSE_ALARM)),
            "B": (tr("Change box"), partial(self._begin_box, new=False)),
            "D": (tr("Draw missed"), partial(self._begin_box, new=True)),
            "K": (tr("Frame is right"), self._check),
            "P": (tr("Pin frame"), self._pin),
            "T": (tr("Traces"), self._toggle_traces),
            "O": (tr("Override"), self._override),
            "R": (tr("PDF"), self._report),
            "Enter": (tr("Save box"), self._save_box),
            "Esc": (tr("Cancel"), self._end_box),
        }
        self.buttons = {key: button(text, act, key) for key, (text, act) in acts.items()}
        self._keys: dict[str, QShortcut] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        grid.addWidget(self.classes, 0, 0, 1, 3)
        grid.addWidget(self.note, 0, 3, 1, 3)
        places = [
            *((1 + n // 2, 3 * (n % 2), 3) for n in range(6)),
            *((4, 2 * n, 2) for n in range(3)),
        ]
        places += [(2, 0, 3), (2, 3, 3)]
        for (key, each), (y, x, span) in zip(self.buttons.items(), places, strict=True):
            policy = each.sizePolicy()
            policy.setRetainSizeWhenHidden(True)
            each.setSizePolicy(policy)
            grid.addWidget(each, y, x, 1, span)
            self._keys[key] = bind(view, "Enter Return" if key == "Enter" else key, each.click)
        for key in "PT":
            self.buttons[key].setCheckable(True)
        for place in range(_CLASS_KEYS):
            bind(view, str(place + 1), partial(self._name_by_key, place))
        for key, step in {"Left": -1, "Right": 1}.items():
            bind(view, key, partial(view.step_mark, step))
        for key, step in {"PgUp": -1, "PgDown": 1}.items():
            bind(view, key, partial(view.step_frame, step))
        bind(view, "V", lambda: view.turn_to(None))
        bind(view, "Z", lambda: view.picture.look_at(None))
        view.side.addWidget(self)
        view.shown.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        view, boxing = self._view, self._view.draft is not None
        case, mark, frame = view.case, view.mark, view.frame
        view.picture.drawing = boxing
        needs = {"CF": mark, "B": mark and frame, "DKP": frame, "TOR": case}
        for keys, needed in needs.items():
            for key in keys:
                self.buttons[key].setEnabled(bool(needed) and not boxing)
        for key in ("B", "D", "Enter", "Esc"):
            self.buttons[key].setVisible(boxing == (len(key) > 1))
        for key in ("Enter", "Esc"):
            self._keys[key].setEnabled(boxing)
        self.buttons["P"].setChecked(bool(case and frame and frame.id in case.pinned))
        self.buttons["T"].setChecked(view.with_traces)
        self.classes.setEnabled(bool(mark or boxing))
        if case and not boxing:
            self._offer_classes([*case.classes, *(each.defect.class_name for each in case.marks)])
            self.classes.choose(mark.defect.class_name if mark else case.classes[0])

    def _offer_classes(self, names: list[str]) -> None:
        self._names = list(dict.fromkeys(names))
        keyed = (f"{n}  " * (n <= _CLASS_KEYS) for n in itertools.count(1))
        items = [
            (key + class_label(name), name) for key, name in zip(keyed, self._names, strict=False)
        ]
        self.classes.offer([*items, (tr("Another class…"), None)])

    def _record(self, review: Review, then: Callable[[], object] = lambda: None) -> None:
        """Nothing is judged before it has been on the screen."""
        view, case = self._view, self._view.case
        if case is None or view.lane.busy:
            self._refresh()
            return
        frame_id, profile_id = view.frame.id if view.frame else None, case.record["id"]

        def written(_: None) -> None:
            if isValid(self):  # the language may have been switched since
                self.changed.emit(profile_id)

        def failed(cause: str) -> None:
            self._shell.complain(tr("The review was not saved: {cause}").format(cause=cause))
            if isValid(self):
                view.open(profile_id)

        def record() -> None:
            who, why = self._shell.desk.access.require(), self.note.text().strip()
            signed = replace(review, frame_id=frame_id, who=who, why=why)
            write = partial(add_review, self._shell.database, profile_id, signed)
            self._shell.reviews.run(write, written, failed)
            self.note.clear()
            if view.case is case:
                view.case, view.draft = case.after(signed), None
                view.redraw()
                self._refresh()
                view.setFocus()
                then()

        self._refresh()
        self._shell.as_engineer(record)

    def _judge(self, action: Action, class_name: str | None = None) -> None:
        if mark := self._view.mark:
            defect = replace(mark.defect, class_name=class_name or mark.defect.class_name)
            self._record(Review(action, None, mark.subject, defect), self._move_on)

    def _move_on(self) -> None:
        marks, mark = self._view.marks, self._view.mark
        place = marks.index(mark) if mark else 0
        if open_marks := [each for each in (*marks[place:], *marks[:place]) if not each.review]:
            self._view.select(open_marks[0])
        else:
            self.finished.emit()

    def _name_by_key(self, place: int) -> None:
        if self.classes.isEnabled() and place < len(self._names):
            self.classes.choose(self._names[place])
            self._name()

    def _name(self) -> None:
        name, mark = self.classes.value, self._view.mark
        if name is None:
            self._ask_class()
        elif self._view.draft:
            self._save_box()
        elif mark:
            self._judge(
                Action.CONFIRMED if name == mark.defect.class_name else Action.CHANGED, name
            )

    def _ask_class(self) -> None:
        def use(name: str) -> None:
            self._offer_classes([*self._names, name])
            self.classes.choose(name)
            self._name()

        self.classes.setCurrentIndex(0)
        self._refresh()
        ask_text(self, tr("The new class's name"), use)

    def _begin_box(self, new: bool) -> None:
        view = self._view
        if view.frame and not view.lane.busy:
            self._boxing.begin(view.frame, None if new else view.mark, self.classes.value)
            self._refresh()
            view.setFocus()
            hint = tr("Drag a box, or move it with Shift and size it with Ctrl and the arrows.")
            self._tell(f"{hint} {tr('A digit saves it as that class.')}", False)

    def _save_box(self) -> None:
        view, mark = self._view, self._boxing.mark
        if view.frame and view.draft:
            defect = self._boxing.defect(view.frame, view.draft, self.classes.value)
            action, subject = (
                (Action.CHANGED, mark.subject) if mark else (Action.DRAWN, uuid.uuid4().hex)
            )
            self._record(Review(action, None, subject, defect), lambda: self._tell("", False))

    def _end_box(self) -> None:
        self._boxing.end()
        self._refresh()
        self._tell("", False)

    def _check(self) -> None:
        self._record(Review(Action.CHECKED), self._next_frame)

    def _next_frame(self) -> None:
        if not self._view.step_frame(1):
            self.finished.emit()

    def _pin(self) -> None:
        case, frame = self._view.case, self._view.frame
        if case and frame:
            self._record(Review(Action.UNPINNED if frame.id in case.pinned else Action.PINNED))

    def _toggle_traces(self) -> None:
        self._view.with_traces ^= True
        self._view.redraw()
        self._refresh()

    def _override(self) -> None:
        if case := self._view.case:
            self._shell.as_engineer(lambda: self.override.ask(case))

    def _overridden(self, profile_id: int) -> None:
        self.changed.emit(profile_id)
        self._view.open(profile_id)

    def _report(self) -> None:
        if case := self._view.case:
            key = case.record["id"]
            ask_report(self._shell, self, Filter(profile_id=key), f"profile-{key}.pdf")
