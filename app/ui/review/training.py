"""From reviewed frames to a data set, and from that to a new model."""

import itertools
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDoubleSpinBox, QPlainTextEdit, QProgressBar, QWidget

from app.quality.dataset import Exported, export_dataset
from app.store.audit import Act
from app.store.filter import Filter
from app.ui.language import tr
from app.ui.shell import Shell
from app.ui.widgets import Choice, button, column, entry, label, row
from models.inference.loading import STARTER_MODEL


class TrainingTab(QWidget):
    def __init__(self, shell: Shell, wanted: Callable[[], Filter]) -> None:
        super().__init__()
        self._shell, self._wanted, self._run, self._lane = (
            shell,
            wanted,
            shell.training,
            shell.lane(self),
        )
        self.folder, self.data = entry(), entry(tr("The folder of a data set"))
        self.export = button(tr("Export the data set"), self._export)
        self.exported = label(wrap=True)
        self.minutes = QDoubleSpinBox(minimum=0.1, maximum=1440, value=30, decimals=1)
        self.minutes.setMinimumHeight(32)
        starts = {
            tr("From the model in use"): True,
            tr("From nothing (downloads a backbone)"): False,
        }
        self.fine_tune = Choice(starts.items())
        self.fine_tune.setMinimumContentsLength(26)
        self.train = button(tr("Train"), lambda: shell.as_engineer(self._train))
        self.stop = button(tr("Stop"), self._run.stop)
        self.try_model = button(tr("Try the new model…"), self._offer)
        self.progress, self.log = QProgressBar(), QPlainTextEdit(readOnly=True)
        self.log.setStyleSheet("font-family: monospace;")
        about = tr(
            "Every filtered frame on which something was reviewed, once all its detections are "
            "judged. False alarms and checked frames become examples of clean metal."
        )
        slow = tr("It is slow while the line is busy, which comes first. It resumes after a stop.")
        self.setLayout(
            column(
                *(label(tr("1. Data set"), "heading"), label(about, "caption", True)),
                *(row((self.folder, 1), self.export), self.exported),
                *(label(tr("2. Training"), "heading"), label(slow, "caption", True)),
                row(
                    (self.data, 1),
                    self.fine_tune,
                    label(tr("Minutes")),
                    self.minutes,
                    self.train,
                    self.stop,
                ),
                *(row((self.progress, 1), self.try_model), (self.log, 1)),
            )
        )
        self.setContentsMargins(0, 8, 0, 0)
        self._run.changed.connect(self._show_run)
        self._show_run()

    def refresh(self) -> None:
        if not self.folder.isModified():
            stamp = f"{datetime.now().astimezone():%Y%m%d-%H%M%S}"
            self.folder.setText(str(self._shell.database.data_dir / "datasets" / stamp))

    def _export(self) -> None:
        out = Path(self.folder.text().strip()).expanduser().absolute()
        job = partial(export_dataset, self._shell.database.data_dir, self._wanted(), out)
        self._shell.start_job(tr("Exporting the data set"), job, self, partial(self._show_set, out))

    def _show_set(self, out: Path, made: Exported) -> None:
        text = tr(
            "Frames: {frames}, of which clean: {negatives}. Boxes: {boxes}. "
            "Left out with unjudged detections: {undecided}; without a file: {missing}."
        )
        self.exported.setText(text.format(**vars(made)))
        self.data.setText(str(out))
        self.refresh()

    def _train(self) -> None:
        shell, data = self._shell, Path(self.data.text().strip()).expanduser().absolute()
        if not self.data.text().strip():
            shell.complain(tr("Export a data set first, or name the folder of one."))
            return
        out = shell.database.data_dir / "trained" / f"{data.stem}.alusight"
        minutes, fine_tune = self.minutes.value(), self.fine_tune.value

        def prepare() -> tuple[Path, Path | None]:
            """A model that was trained earlier is not overwritten."""
            recipe = shell.desk.book.named(shell.runner.recipe_name)
            model = (shell.runner.model_for(recipe) or STARTER_MODEL) if fine_tune else None
            numbered = (out.with_stem(f"{out.stem}-{n}") for n in itertools.count(2))
            free = next(file for file in itertools.chain([out], numbered) if not file.exists())
            shell.desk.note(Act.TRAIN, str(data), model=str(free), start=model and model.name)
            return free, model

        self.train.setEnabled(False)
        self._lane.run(prepare, lambda files: self._run.start(data, *files, minutes), self._failed)

    def _failed(self, cause: str) -> None:
        self._shell.complain(cause)
        self._show_run()

    def _offer(self) -> None:
        self._shell.model_offered.emit(self._run.model)

    def _show_run(self) -> None:
        self.train.setEnabled(not self._run.running)
        self.stop.setEnabled(self._run.running)
        self.try_model.setEnabled(self._run.model is not None)
        self.progress.setValue(self._run.percent)
        self.log.setPlainText("\n".join(self._run.lines))
        self.log.verticalScrollBar().setValue(self.log.verticalScrollBar().maximum())
