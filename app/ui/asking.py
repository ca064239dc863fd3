"""Short questions. None runs an event loop of its own; each calls back with its answer."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from app.ui.language import tr


def ask_first(parent: QWidget, question: str, answer: str, then: Callable[[], object]) -> None:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Alusight", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.addButton(answer, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: then())
    box.setDefaultButton(box.addButton(tr("Cancel"), QMessageBox.ButtonRole.RejectRole))
    box.open()


def ask_text(parent: QWidget, question: str, then: Callable[[str], object]) -> None:
    """`then` is called only with an answer that is not blank."""
    dialog = QInputDialog(parent)
    dialog.setWindowTitle("Alusight")
    dialog.setLabelText(question)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.textValueSelected.connect(lambda typed: typed.split() and then(" ".join(typed.split())))
    dialog.open()


def ask_file(
    parent: QWidget, title: str, then: Callable[[Path], object], pattern: str, new: str = ""
) -> None:
    """An existing file or, with a name to suggest as `new`, one to write."""
    dialog = QFileDialog(parent, title, str(Path.home() / new), pattern)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if new:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(new).suffix)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    dialog.open()
