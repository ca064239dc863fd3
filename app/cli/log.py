"""`alusight log`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal

import typer

from app.cli.options import ConfigFile, DataDir
from app.verdict import Verdict
from models.replacing import replacing


def _time_option(meaning: str) -> Any:
    explained = f"{meaning}, such as 2027-01-31 or 2027-01-31T06:00. Local unless it has an offset."
    return typer.Option(parser=datetime.fromisoformat, metavar="TIME", help=explained)


def log(
    data_dir: DataDir = None,
    config_file: ConfigFile = None,
    file_format: Annotated[
        Literal["json", "csv", "xlsx"] | None,
        typer.Option("--format", help="Default: the ending of --out, or else json."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write to this file.")] = None,
    verdict: Annotated[Verdict | None, typer.Option(help="Only this verdict.")] = None,
    class_name: Annotated[
        str | None, typer.Option("--class", help="Only profiles with such a defect.")
    ] = None,
    part_id: Annotated[str | None, typer.Option(help="Only this part id.")] = None,
    source: Annotated[
        Literal["camera", "simulated", "replay"] | None, typer.Option(help="Only this source.")
    ] = None,
    since: Annotated[datetime | None, _time_option("Started at or after")] = None,
    until: Annotated[datetime | None, _time_option("Started before")] = None,
) -> None:
    """Print or export the recorded profiles, oldest first."""
    from app.config import load_config
    from app.store import export
    from app.store.log import Filter, read_log

    chosen = file_format or (out.suffix[1:].lower() if out else "json")
    if chosen == "xlsx" and not out and sys.stdout.isatty():
        raise typer.BadParameter("a workbook needs --out FILE", param_hint="--format")
    folder = data_dir.absolute() if data_dir else load_config(config_file).storage.data_dir
    wanted = Filter(verdict, class_name, part_id, source, since, until)
    with read_log(folder, wanted) as records, _opened(out) as stream:
        if chosen == "csv":
            export.write_csv(records, stream, for_excel=out is not None)
        elif chosen == "xlsx":
            export.write_xlsx(records, stream)
        else:
            export.write_json(records, stream)


@contextmanager
def _opened(out: Path | None) -> Iterator[BinaryIO]:
    """An export that fails leaves an earlier file of that name as it was."""
    if out is None:
        yield sys.stdout.buffer
        return
    with replacing(out) as draft, draft.open("wb") as stream:
        yield stream
