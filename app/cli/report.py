"""`alusight report`."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.filters import Selection, filtered
from app.cli.output import say


@filtered
def report(
    chosen: Selection,
    out: Annotated[Path, typer.Option(help="The PDF file to write.", dir_okay=False)],
    language: Annotated[
        Literal["en", "zh"] | None, typer.Option(help="Default: window.language.")
    ] = None,
) -> None:
    """Print a report: on one profile with --id or --part-id, or else on a shift or a selection.

    Without times, a lot, a die or an order, it covers the shift now running, or the latest one
    that --shift names. Without --source, its figures are those of the cameras.
    """
    from app.shifts import latest_shift
    from app.ui.reports.printing import print_report

    if out.suffix.lower() != ".pdf":
        raise typer.BadParameter("its name must end in .pdf", param_hint="--out")
    config, wanted = chosen.config(), chosen.wanted
    bounds = (wanted.since, wanted.until, wanted.lot, wanted.die, wanted.order)
    if not any((*bounds, wanted.profile_id, wanted.part_id)):
        shift = latest_shift(config.shifts.starts, datetime.now(UTC), wanted.shift)
        wanted = replace(wanted, since=shift.since, until=shift.until)
    print_report(chosen.data_dir, wanted, out, language or config.window.language)
    say(f"Wrote {out}")
