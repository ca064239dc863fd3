"""`alusight evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.options import AsJson, Data, Device, MinScore
from app.cli.output import emit_json, say
from app.inspection.prefetch import prefetch
from models import load_detector


def evaluate(
    model: Annotated[Path, typer.Argument(help="A model file of any kind.")],
    data: Data,
    split: Annotated[str, typer.Option(help="The entry of data.yaml to score.")] = "val",
    min_score: MinScore = None,
    as_json: AsJson = False,
    device: Device = "auto",
) -> None:
    """Score a model on labelled frames, as the station would inspect them."""
    from models.training.dataset import read_split
    from models.training.evaluation import evaluate_frames

    labelled = read_split(data, split)
    detector = load_detector(model, device)
    say(f"Model: {detector.model}. Device: {detector.device}.")
    frames = prefetch(example.load() for example in labelled.examples)
    figures = evaluate_frames(detector, frames, labelled.names, min_score)
    if as_json:
        emit_json({"model": detector.model, "device": detector.device, **figures})
    else:
        print_figures(figures)


def print_figures(figures: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    def percent(share: float | None) -> str:
        return "-" if share is None else f"{100 * share:.1f}"

    table = Table("Class", box=box.SIMPLE_HEAD)
    for heading in ("Labels", "AP@0.5", "AP@0.5:0.95", "Found %", "False marks"):
        table.add_column(heading, justify="right")
    for name, row in figures["classes"].items():
        shares = (percent(row[key]) for key in ("ap50", "ap50_95", "found_rate"))
        table.add_row(name, str(row["labelled"]), *shares, str(row["false_marks"]))
    shares = (percent(figures[key]) for key in ("map50", "map50_95", "found_rate"))
    false_marks = f"{figures['false_marks_per_frame']:.2f} a frame"
    table.add_row("all", str(figures["labelled"]), *shares, false_marks, style="bold")
    Console(markup=False, emoji=False).print(table)
    defective, per_found = figures["defective_frames"], figures["detections_per_found"]
    print(f"Detections per found defect: {'-' if per_found is None else f'{per_found:.2f}'}")
    print(f"Defective frames passed: {figures['defective_frames_passed']} of {defective}")
    clean = figures["frames"] - defective
    print(f"Clean frames rejected: {figures['clean_frames_rejected']} of {clean}")
