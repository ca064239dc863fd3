"""The options that choose records, for every command that reads them."""

import functools
import inspect
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import typer

from app.cli.options import ConfigFile, DataDir, configured
from app.verdict import Verdict

if TYPE_CHECKING:
    from app.config import Config
    from app.store.filter import Filter


def _time(meaning: str) -> Any:
    explained = f"{meaning}, such as 2027-01-31 or 2027-01-31T06:00. Local unless it has an offset."
    return typer.Option(parser=datetime.fromisoformat, metavar="TIME", help=explained)


def _chosen(
    data_dir: DataDir = None,
    config_file: ConfigFile = None,
    since: Annotated[datetime | None, _time("Started at or after")] = None,
    until: Annotated[datetime | None, _time("Started before")] = None,
    shift: Annotated[str | None, typer.Option(help="Only this shift.")] = None,
    lot: Annotated[str | None, typer.Option(help="Only this lot.")] = None,
    die: Annotated[str | None, typer.Option(help="Only this die.")] = None,
    order: Annotated[str | None, typer.Option(help="Only this order.")] = None,
    recipe: Annotated[str | None, typer.Option(help="Only this recipe.")] = None,
    verdict: Annotated[Verdict | None, typer.Option(help="Only this verdict.")] = None,
    class_name: Annotated[
        str | None, typer.Option("--class", help="Only profiles with such a defect.")
    ] = None,
    part_id: Annotated[str | None, typer.Option(help="Only this part id.")] = None,
    profile_id: Annotated[
        int | None, typer.Option("--id", min=1, max=2**63 - 1, help="Only this record.")
    ] = None,
    source: Annotated[
        Literal["camera", "simulated", "replay"] | None, typer.Option(help="Only this source.")
    ] = None,
    status: Annotated[
        Literal["unreviewed", "reviewed", "overridden", "check_bar"] | None,
        typer.Option(help="Only such profiles."),
    ] = None,
) -> tuple[Callable[[], "Config"], Path, "Filter"]:
    keys = {key: value for key, value in locals().items() if key not in ("data_dir", "config_file")}
    from app.store.filter import Filter

    config = functools.partial(configured, config_file, None, data_dir)
    return config, data_dir.absolute() if data_dir else config().storage.data_dir, Filter(**keys)


class Selection(NamedTuple):
    config: Callable[[], "Config"]
    data_dir: Path
    wanted: "Filter"


def filtered(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command these options, and passes what they choose as its first argument."""
    own = list(inspect.signature(command).parameters.values())[1:]
    shared = inspect.signature(_chosen).parameters

    def with_filters(**given: Any) -> None:
        command(Selection(*_chosen(**{key: given.pop(key) for key in shared})), **given)

    parameters = [*own, *shared.values()]
    with_filters.__name__, with_filters.__doc__ = command.__name__, command.__doc__
    with_filters.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_filters.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_filters
