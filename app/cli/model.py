"""`alusight model`."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import AsJson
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
    file: Annotated[Path, typer.Argument(help="An Alusight model or Ultralytics .pt weights.")],
    out: Annotated[Path, typer.Option(help="The ONNX file to write.", dir_okay=False)],
) -> None:
    """Export a model to ONNX, in float and for any batch size, with its classes and thresholds."""
    if out.suffix.lower() != ".onnx":
        raise typer.BadParameter("its name must end in .onnx", param_hint="--out")
    from models.inference.onnx_export import export_onnx

    export_onnx(file, out)
    say(f"Wrote {out}")
