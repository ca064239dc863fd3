"""`alusight doctor`."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import AsJson, ConfigFile, DataDir, Overrides, configured
from app.cli.output import emit_json, say
from app.doctor.finding import Finding
from app.errors import ConfigError


def doctor(
    config_file: ConfigFile = None,
    data_dir: DataDir = None,
    overrides: Overrides = None,
    speed_mm_s: Annotated[
        float | None, typer.Option(min=1, max=1e5, help="The line's. Default: line.speed_mm_s.")
    ] = None,
    support: Annotated[
        Path | None,
        typer.Option(help="Also write a support bundle, as a zip file.", dir_okay=False),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check this PC, its cameras and its settings. Exits with 1 if anything is at fault."""
    from app.config import default_file
    from app.doctor.checks import Doctor
    from app.doctor.support import write_support_bundle
    from app.ui.display import display_problem

    config, findings = None, []

    def every() -> Iterator[Finding]:
        nonlocal config
        try:
            config = configured(config_file, overrides, data_dir)
        except ConfigError as error:
            yield Finding("config", "fault", str(error), "Mend it; the other checks need it.")
        else:
            yield Finding("config", "ok", str(config_file or default_file()))
            yield from Doctor(config, speed_mm_s).findings()
        if problem := display_problem():
            fix = "Run it from a desktop session, with the system packages of docs/installing.md."
            yield Finding("display", "warning", f"{problem}, so the station runs headless", fix)
        else:
            yield Finding("display", "ok", "a window can open")

    for finding in every():
        findings.append(finding)
        emit_json(asdict(finding)) if as_json else print(finding, flush=True)
    if support:
        write_support_bundle(support, findings, config)
        say(f"Wrote {support}")
    raise typer.Exit(int(any(finding.status == "fault" for finding in findings)))
