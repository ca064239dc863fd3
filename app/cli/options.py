"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

ConfigFile = Annotated[
    Path | None, typer.Option("--config", help="Configuration file. Default: config.toml.")
]
DataDir = Annotated[Path | None, typer.Option(help="Folder of the database and evidence images.")]
Device = Annotated[
    Literal["auto", "cpu", "cuda"], typer.Option(help="auto takes the GPU where there is one.")
]
Data = Annotated[Path, typer.Argument(help="A YOLO-format data set: its data.yaml, or its folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]


def _score(value: float | None) -> float | None:
    if value is not None and not 0 < value < 1:
        raise typer.BadParameter("it must lie between 0 and 1")
    return value


MinScore = Annotated[
    float | None,
    typer.Option(help="One threshold for every class, in place of the model's.", callback=_score),
]
