"""`alusight backup` and `alusight restore`."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import ConfigFile, DataDir, configured
from app.cli.output import progress_bar, say


def backup(
    out: Annotated[Path, typer.Argument(help="The archive to write, such as backup.zip.")],
    all_evidence: Annotated[
        bool, typer.Option("--all-evidence", help="Default: only that of reviewed profiles.")
    ] = False,
    config_file: ConfigFile = None,
    data_dir: DataDir = None,
) -> None:
    """Save the records, recipes, models and configuration. The station may keep running."""
    from app.config import default_file
    from app.store.backup import back_up

    if out.suffix.lower() != ".zip":
        raise typer.BadParameter("its name must end in .zip", param_hint="OUT")
    config = configured(config_file, None, data_dir)
    places = (config.storage.data_dir, config.recipe_folder, config_file or default_file())
    with progress_bar("Backing up") as on_progress:
        back_up(*places, out.absolute(), all_evidence, on_progress)
    say(f"Wrote {out}")


def restore(
    file: Annotated[Path, typer.Argument(help="An archive, or a database from backups/.")],
    config_file: ConfigFile = None,
    data_dir: DataDir = None,
) -> None:
    """Return a data folder to a backup. Close Alusight first. Nothing is deleted."""
    from app.store import backup

    config = configured(config_file, None, data_dir)
    aside = backup.restore(file, config.storage.data_dir, config.recipe_folder)
    say(f"Restored {config.storage.data_dir}. What it replaced is in {aside}")
