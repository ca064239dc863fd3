"""`alusight train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.figures import print_figures
from app.cli.options import Data, Device, SkipBad
from app.cli.output import say

_DEFAULT_MINUTES = 30.0


def train(
    data: Data,
    out: Annotated[Path, typer.Option(help="The model file to write.", dir_okay=False)],
    arch: Annotated[
        str | None,
        typer.Option(
            help="alunet, yolo-al, mch-yolov12, a stock one such as yolov8n, or that with changes, "
            "as in yolov8n+cpmsca. Default: that of --from, or else alunet."
        ),
    ] = None,
    start_from: Annotated[
        Path | None,
        typer.Option("--from", help="Start from this Alusight model or Ultralytics .pt file."),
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
    preset: Annotated[
        Literal["default", "yolo-al", "mch-yolov12", "memorise"],
        typer.Option(
            help="A paper's training settings, or memorise, to check that labels can be learnt."
        ),
    ] = "default",
    backbone: Annotated[
        Path | None,
        typer.Option(help="alunet's ImageNet weights as a file, in place of a download."),
    ] = None,
    processes: Annotated[
        int | None,
        typer.Option(min=1, max=64, help="Train in this many. Default: one for each GPU."),
    ] = None,
    shared_tiles: Annotated[
        bool,
        typer.Option(
            "--shared-tiles",
            help="alunet then inspects its tiles as one block: faster, and maybe less accurate.",
        ),
    ] = False,
    skip_bad: SkipBad = False,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    device: Device = "auto",
) -> None:
    """Train a model on labelled frames. The same command resumes a run that was interrupted."""
    if minutes is not None and epochs is not None:
        raise typer.BadParameter("give either --minutes or --epochs")
    if imgsz % 32:
        raise typer.BadParameter("it must be a multiple of 32", param_hint="--imgsz")
    from models.networks.architecture import Architecture

    if arch:
        Architecture.named(arch)  # a misspelt name is refused before every image is read
    from app.cli.progress import TrainingProgress
    from app.simulated_labels import simulation_for
    from models.training.datasets.splits import read_split
    from models.training.presets import PRESETS
    from models.training.trainer import Settings, train_model

    labelled = read_split(data, "train", skip_bad)
    simulation = simulation_for(labelled.names, simulated) if simulated else None
    epochs = epochs or (None if minutes else PRESETS[preset].epochs)
    minutes = None if epochs else minutes or _DEFAULT_MINUTES
    settings = Settings(
        imgsz,
        minutes,
        epochs,
        seed,
        start_from,
        simulation,
        arch,
        preset,
        backbone,
        processes,
        shared_tiles,
    )
    with TrainingProgress() as progress:
        manifest = train_model(labelled, settings, out, device, progress)
    say("On the frames set aside. They chose the thresholds, so expect less of new frames:")
    print_figures(manifest.scores["set_aside"])
    say(f"Wrote {out}")
