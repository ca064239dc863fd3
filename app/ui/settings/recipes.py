"""The recipes' page: the editor, and teaching from a good profile."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from app.inspection.runner import Phase
from app.ui.causes import title
from app.ui.foot import Message
from app.ui.language import tr
from app.ui.settings.recipe_editor import RecipeEditor
from app.ui.shell import Shell
from app.ui.widgets import Line, button, column, row
from camera.faults import Fault


class RecipesPage(QWidget):
    def __init__(self, shell: Shell, message: Message) -> None:
        super().__init__()
        self._shell, self._message, self._lane = shell, message, shell.lane(self)
        self._faults: Sequence[Fault] | None = None
        self._taught: tuple[str | None, list[str]] = (None, [])
        self.editor, self.status = RecipeEditor(shell, message.say), Line()
        self.teach = button(tr("Teach from a good profile"), self._toggle)
        self.teach.setCheckable(True)
        self.setLayout(column((self.editor, 1), row(self.teach, (self.status, 1))))

    def showEvent(self, event: QShowEvent) -> None:
        self.editor.list_recipes()

    def hideEvent(self, event: QHideEvent) -> None:
        self._shell.teaching = False

    def refresh(self) -> None:
        shell, name = self._shell, self.editor.name
        stopped = shell.runner.phase is Phase.STOPPED
        self.teach.setChecked(shell.teaching)
        self.teach.setEnabled(shell.teaching or (stopped and name is not None))
        if shell.teaching:
            waiting = (
                f"▲ {title(self._faults[0].reason)}" if self._faults else tr("Keep the belt empty…")
            )
            ready = tr("Ready. Run one good profile through.")
            self.status.setText(ready if self._faults == () else waiting)
            return
        if self._taught[0] != name and not self._lane.busy:
            self._taught = name, []
            self._lane.run(partial(self._taught_faces, name), self._keep, lambda _: None)
        faces = ", ".join(self._taught[1])
        status = tr("Taught for: {faces}.").format(faces=faces) if faces else tr("Not taught.")
        self.status.setText(status + " " + tr("Stop the station to teach.") * (not stopped))

    def _taught_faces(self, name: str | None) -> tuple[str | None, list[str]]:
        return name, list(self._shell.desk.book.named(name).taught)

    def _keep(self, taught: tuple[str | None, list[str]]) -> None:
        self._taught = taught

    def _toggle(self) -> None:
        shell, name = self._shell, self.editor.name
        if shell.teaching or name is None or self._lane.busy:
            shell.teaching = False
        elif self.editor.changed:
            self._message.complain(tr("This recipe has changes that are not saved."))
        else:
            shell.teaching, self._faults = True, None
            teach = partial(shell.desk.teach, name, self._on_faults, lambda: not shell.teaching)
            self._lane.run(teach, lambda _: self._over(None), self._over)

    def _on_faults(self, faults: Sequence[Fault]) -> None:
        """It is called by the teaching thread."""
        self._faults = tuple(faults)

    def _over(self, cause: str | None) -> None:
        self._shell.teaching, self._taught = False, (None, [])
        self._message.say(cause or tr("The recipe is taught."), problem=cause is not None)
