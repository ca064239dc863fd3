"""`alusight log`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.filters import Selection, filtered
from app.cli.output import progress_bar


@filtered
def log(
    chosen: Selection,
    file_format: Annotated[
        Literal["json", "csv", "xlsx"] | None,
        typer.Option("--format", help="Default: the ending of --out, or else json."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write to this file.")] = None,
) -> None:
    """Print or export the recorded profiles, oldest first."""
    from app.store.export import export_log

    if file_format == "xlsx" and not out and sys.stdout.isatty():
        raise typer.BadParameter("a workbook needs --out FILE", param_hint="--format")
    with progress_bar("Exporting", shown=out is not None) as on_progress:
        export_log(chosen.data_dir, chosen.wanted, out, file_format, on_progress)
