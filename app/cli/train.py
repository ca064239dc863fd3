"""`alusight train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.evaluate import print_figures
from app.cli.options import Data, Device
from app.cli.output import say

_DEFAULT_MINUTES = 30.0


def train(
    data: Data,
    out: Annotated[Path, typer.Option(help="The model file to write.", dir_okay=False)],
    arch: Annotated[Literal["alunet"], typer.Option(help="The network.")] = "alunet",
    start_from: Annotated[
        Path | None, typer.Option("--from", help="Fine-tune this Alusight model.")
    ] = None,
    imgsz: Annotated[
        int, typer.Option(min=64, max=2048, help="Tile size, a multiple of 32.")
    ] = 640,
    minutes: Annotated[
        float | None,
        typer.Option(min=0.01, help=f"Train this long. Default: {_DEFAULT_MINUTES:g}."),
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Or for this many epochs.")] = None,
    simulated: Annotated[
        float, typer.Option(min=0, max=0.9, help="The share of crops from the simulated line.")
    ] = 0.0,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    device: Device = "auto",
) -> None:
    """Train a model on labelled frames. The same command resumes a run that was interrupted."""
    if minutes is not None and epochs is not None:
        raise typer.BadParameter("give either --minutes or --epochs")
    if imgsz % 32:
        raise typer.BadParameter("it must be a multiple of 32", param_hint="--imgsz")
    from app.cli.progress import TrainingProgress
    from app.simulated_labels import simulation_for
    from models.training.dataset import read_split
    from models.training.trainer import Settings, train_model

    labelled = read_split(data, "train")
    simulation = simulation_for(labelled.names, simulated) if simulated else None
    minutes = None if epochs else minutes or _DEFAULT_MINUTES
    settings = Settings(imgsz, minutes, epochs, seed, start_from, simulation)
    with TrainingProgress() as progress:
        manifest = train_model(labelled, settings, out, device, progress)
    say("On the frames set aside. They chose the thresholds, so expect less of new frames:")
    print_figures(manifest.scores["set_aside"])
    say(f"Wrote {out}")
