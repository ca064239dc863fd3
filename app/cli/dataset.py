"""`alusight dataset`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.figures import print_table
from app.cli.filters import Selection, filtered
from app.cli.options import AsJson, Data
from app.cli.output import emit_json, progress_bar, say

dataset = typer.Typer(
    help="Work with labelled images.", no_args_is_help=True, rich_markup_mode=None
)


@dataset.command()
def check(data: Data, as_json: AsJson = False) -> None:
    """Count a data set's labels and name every problem. Exits with 1 if any is an error."""
    from models.training.datasets.check import check_dataset

    found = check_dataset(data)
    if as_json:
        emit_json(found)
    else:
        _print(found)
    raise typer.Exit(int(any(problem["severity"] == "error" for problem in found["problems"])))


@dataset.command()
@filtered
def export(
    chosen: Selection,
    out: Annotated[Path, typer.Option(help="A new or empty folder for the data set.")],
) -> None:
    """Export reviewed frames for training, false alarms as negatives. Default source: camera."""
    from app.quality.dataset import export_dataset

    with progress_bar("Exporting") as on_progress:
        made = export_dataset(chosen.data_dir, chosen.wanted, out.absolute(), on_progress)
    say(f"Wrote {out}: {made.frames} frames, {made.negatives} of them clean; {made.boxes} boxes.")
    if made.undecided or made.missing:
        say(f"Left out: {made.undecided} with unjudged detections, {made.missing} without a file.")


def _print(found: dict[str, Any]) -> None:
    splits = ", ".join(f"{count} {split}" for split, count in found["splits"].items())
    print(
        f"Format: {found['format']}. Images: {found['images']} ({splits}). Boxes: {found['boxes']}."
    )
    usable, clean = found["usable_images"], found["defect_free_images"]
    print(f"Usable images: {usable}, of which {clean} count as defect-free.")
    if found["split_made_here"]:
        print("The set has no validation split. This one is what train and evaluate will use.")
    print_table([["Class", "Boxes"], *([name, str(n)] for name, n in found["class_boxes"].items())])
    if sizes := found["box_px"]:
        rows = (
            [side.replace("_", " "), *map("{:g}".format, px.values())] for side, px in sizes.items()
        )
        print_table([["Box, px", *sizes["short_side"]], *rows])
    for problem in found["problems"]:
        print(f"{problem['severity']}: {problem['file']}: {problem['message']}")
    print(f"Problems: {len(found['problems'])}.")
