"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from app.config import Config

ConfigFile = Annotated[
    Path | None, typer.Option("--config", help="Configuration file. Default: config.toml.")
]
DataDir = Annotated[Path | None, typer.Option(help="Folder of the database and evidence images.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a key.")
]
Replay = Annotated[Path | None, typer.Option(help="Take frames from this image file or folder.")]
Device = Annotated[
    Literal["auto", "cpu", "cuda"], typer.Option(help="auto takes the GPU where there is one.")
]
Data = Annotated[
    Path,
    typer.Argument(
        help="A data set in YOLO, VOC, COCO or labelme form: its folder, or its data.yaml."
    ),
]
SkipBad = Annotated[
    bool, typer.Option("--skip-bad", help="Leave out images with an error, and name each.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]


def configured(
    file: Path | None,
    overrides: list[str] | None,
    data_dir: Path | None,
    replay: Path | None = None,
) -> "Config":
    from app.config import load_config

    return load_config(file, with_paths(overrides, data_dir, replay))


def with_paths(
    overrides: list[str] | None, data_dir: Path | None, replay: Path | None
) -> list[str]:
    paths = {"storage.data_dir": data_dir, "replay.path": replay}
    return [*(overrides or []), *(f"{key}={path}" for key, path in paths.items() if path)]


def _score(value: float | None) -> float | None:
    if value is not None and not 0 < value < 1:
        raise typer.BadParameter("it must lie between 0 and 1")
    return value


MinScore = Annotated[
    float | None,
    typer.Option(help="One threshold for every class, in place of the model's.", callback=_score),
]
