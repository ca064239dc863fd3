"""`alusight cameras`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import AsJson, ConfigFile
from app.cli.output import emit_json, say


def cameras(
    cti: Annotated[
        list[Path] | None,
        typer.Option(help="A GenTL producer. Default: those configured, or else those installed."),
    ] = None,
    as_json: AsJson = False,
    config_file: ConfigFile = None,
) -> None:
    """List the GenICam cameras that are plugged in."""
    from app.config import load_config
    from app.errors import ConfigError
    from app.inspection.line.camera_process import discover

    found, problems = discover(cti or load_config(config_file).acquisition.producers)
    if problems and not found:
        raise ConfigError(f"no camera was found: {'; '.join(problems)}")
    for problem in problems:
        say(problem)
    for camera in found:
        if as_json:
            emit_json(asdict(camera))
        else:
            print(f"{camera.serial:<20} {camera.vendor} {camera.model} ({camera.transport})")
    if not found:
        say(
            "No camera was found. Check its power and cable, and that no other program has it open."
        )
