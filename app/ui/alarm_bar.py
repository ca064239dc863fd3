"""The alarms, over every page: what happened, what to do, and the station's own words."""

from functools import partial

from PySide6.QtWidgets import QFrame

from app.inspection.alarms import Alarm
from app.store.audit import Act
from app.ui.causes import advice, title
from app.ui.language import class_label, tr
from app.ui.shell import Shell
from app.ui.theme import AMBER, PANEL
from app.ui.widgets import Line, button, column, restyle, row
from app.ui.words import DOT


class AlarmBar(QFrame):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._place = shell, 0
        self._alarms: tuple[Alarm, ...] = ()
        self.headline, self.detail = Line(role="reason"), Line()
        self.more = button("", self._next, role="large")
        self.acknowledge = button(tr("Acknowledge"), self._acknowledge, "F4", "large")
        texts = column(self.headline, self.detail, spacing=1)
        self.setLayout(row((texts, 1), self.more, self.acknowledge, margin=6))
        self.setObjectName("alarm")
        self.hide()

    def refresh(self) -> None:
        alarms = self._shell.runner.controls.alarms.current
        if alarms != self._alarms:
            if [alarm.cause for alarm in alarms] != [alarm.cause for alarm in self._alarms]:
                self._place = 0
            self._alarms = alarms
            self._show()

    def _show(self) -> None:
        self.setVisible(bool(self._alarms))
        if not self._alarms:
            return
        alarm = self._alarms[self._place]
        what = title(alarm.cause)
        if alarm.defect:
            what += f": {class_label(alarm.defect.class_name)}, {alarm.defect.face}"
        self.headline.setText(f"▲ {what}{DOT}{advice(alarm.cause)}")
        facts = [f"{alarm.at.astimezone():%H:%M:%S}"]
        facts += [tr("profiles: {n}").format(n=alarm.profiles)] * (alarm.profiles > 0)
        self.detail.setText(DOT.join([*facts, " ".join(alarm.text.split())]))
        self.more.setText(tr("Alarm {n} of {all}").format(n=self._place + 1, all=len(self._alarms)))
        self.more.setVisible(len(self._alarms) > 1)
        self.acknowledge.setEnabled(not alarm.acknowledged)
        colour = PANEL if alarm.acknowledged else AMBER
        style = f"#alarm {{ background: {colour}; border: 2px solid {AMBER}; border-radius: 6px; }}"
        restyle(self, style)

    def _next(self) -> None:
        self._place = (self._place + 1) % len(self._alarms)
        self._show()

    def _acknowledge(self) -> None:
        """Only the one that is on the screen."""
        if self._alarms:
            alarm, shell = self._alarms[self._place], self._shell
            shell.runner.controls.alarms.acknowledge(alarm.cause)
            subject = alarm.cause.name.lower()
            shell.commands.run(partial(shell.desk.note, Act.ACKNOWLEDGE, subject, alarm=alarm.text))
            self.refresh()
