"""The entry point, which turns every expected failure into one line."""

import io
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from app.cli.backup import backup, restore
from app.cli.cameras import cameras
from app.cli.dataset import dataset
from app.cli.doctor import doctor
from app.cli.evaluate import evaluate
from app.cli.inspect import inspect
from app.cli.log import log
from app.cli.model import model
from app.cli.output import say
from app.cli.recipe import recipe
from app.cli.report import report
from app.cli.run import run
from app.cli.simulate_plc import simulate_plc
from app.cli.train import train
from app.errors import EXPECTED

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    *(run, inspect, log, report, train, evaluate),
    *(cameras, simulate_plc, doctor, backup, restore),
):
    cli.command()(command)
for name, group in {"recipe": recipe, "dataset": dataset, "model": model}.items():
    cli.add_typer(group, name=name)


@cli.callback(invoke_without_command=True)
def alusight(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Surface inspection of aluminium profiles. With no command, it opens the station."""
    if show_version:
        print(f"alusight {version('alusight')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        run()


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        cli(prog_name="alusight")
    except EXPECTED as error:
        say(f"alusight: {' '.join(str(error).splitlines())}")
        sys.exit(2)
