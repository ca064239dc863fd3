"""`alusight model`."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import AsJson, SkipBad
from app.cli.output import emit_json, say

model = typer.Typer(help="Describe and export models.", no_args_is_help=True, rich_markup_mode=None)


@model.command()
def info(
    name: Annotated[str, typer.Argument(help="An architecture, such as yolo-al, or a model file.")],
    as_json: AsJson = False,
) -> None:
    """Give a network's size: an architecture's at 640 with ten classes, a file's as it is."""
    from models.networks.size import describe_architecture, describe_file

    is_file = Path(name).is_file() or bool(Path(name).suffix)
    facts = describe_file(Path(name)) if is_file else describe_architecture(name)
    if as_json:
        emit_json(facts)
        return
    print(f"{facts['arch']}: {facts['parameters'] / 1e6:.2f} M parameters")
    print(f"{facts['gflops']:.1f} GFLOPs at {facts['input_px']} px, {facts['class_count']} classes")
    for class_name, threshold in facts.get("thresholds", {}).items():
        print(f"  {class_name}: from score {threshold:g}")


@model.command()
def export(
    file: Annotated[
        Path, typer.Argument(help="An Alusight model, Ultralytics .pt weights, or ONNX.")
    ],
    out: Annotated[Path, typer.Option(help="The file to write.", dir_okay=False)],
    calibrate: Annotated[
        Path | None,
        typer.Option(metavar="DATA", help="Write an INT8 model file, calibrated on this data set."),
    ] = None,
    skip_bad: SkipBad = False,
) -> None:
    """Export a model to ONNX in float, or with --calibrate to an Alusight model file in INT8."""
    suffix = out.suffix.lower()
    if calibrate:
        if suffix in (".onnx", ".pt"):
            raise typer.BadParameter(
                f"--calibrate writes an Alusight model, such as {out.stem}.alusight",
                param_hint="--out",
            )
        from models.training.calibrating import calibrated
        from models.training.datasets.splits import read_split

        frames = read_split(calibrate, "train", skip_bad)
        for note in frames.notes:
            say(note)
        say("Calibrating INT8.")
        in_int8 = calibrated(file, frames.examples)
        out.parent.mkdir(parents=True, exist_ok=True)
        in_int8.write(out)
    else:
        if suffix != ".onnx":
            raise typer.BadParameter(
                "its name must end in .onnx, unless --calibrate is given", param_hint="--out"
            )
        from models.inference.onnx_export import export_onnx

        export_onnx(file, out)
    say(f"Wrote {out}")
