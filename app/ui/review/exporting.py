"""Asks where a table or a report is to go, and has it written in the background."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.jobs import OnProgress
from app.store.export import export_log
from app.store.filter import Filter
from app.ui.asking import ask_file
from app.ui.language import tr
from app.ui.reports.printing import print_report
from app.ui.shell import Shell


def ask_table(shell: Shell, parent: QWidget, wanted: Filter, file_format: str) -> None:
    def job(out: Path) -> Callable[[OnProgress], None]:
        return partial(export_log, shell.database.data_dir, wanted, out, file_format)

    _ask(shell, parent, f"profiles.{file_format}", job)


def ask_report(shell: Shell, parent: QWidget, wanted: Filter, name: str) -> None:
    def job(out: Path) -> Callable[[OnProgress], None]:
        return partial(print_report, shell.database.data_dir, wanted, out, shell.language)

    _ask(shell, parent, name, job)


def _ask(
    shell: Shell, parent: QWidget, name: str, job: Callable[[Path], Callable[[OnProgress], None]]
) -> None:
    def write(out: Path) -> None:
        doing, done = (
            tr("Writing {file}").format(file=out.name),
            tr("Wrote {file}").format(file=out),
        )
        shell.start_job(doing, job(out), shell, lambda _: shell.tell(done))

    ask_file(parent, tr("Save as"), write, f"*{Path(name).suffix}", name)
