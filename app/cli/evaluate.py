"""`alusight evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.figures import print_figures
from app.cli.options import AsJson, Data, Device, MinScore, SkipBad
from app.cli.output import emit_json, say
from app.inspection.prefetch import prefetch
from models import load_detector

_TIMED_FRAMES = 15


def evaluate(
    models: Annotated[list[Path], typer.Argument(help="Model files of any kind, to compare.")],
    data: Data,
    split: Annotated[
        Literal["train", "val", "test", "all"], typer.Option(help="The images to score.")
    ] = "val",
    report: Annotated[
        Path | None,
        typer.Option(help="Write an HTML report with charts and pictures.", dir_okay=False),
    ] = None,
    min_score: MinScore = None,
    skip_bad: SkipBad = False,
    as_json: AsJson = False,
    device: Device = "auto",
) -> None:
    """Score models on labelled frames, as the station would inspect them."""
    from models.training.datasets.splits import read_split
    from models.training.evaluation import Trial, frames_per_second

    if report and report.suffix.lower() not in (".html", ".htm"):
        raise typer.BadParameter("its name must end in .html", param_hint="--report")
    labelled = read_split(data, split, skip_bad)
    detectors = [load_detector(model, device) for model in models]
    for note in labelled.notes:
        say(note)
    timed = labelled.examples[:: -(-len(labelled.examples) // _TIMED_FRAMES)]
    images, trials, scores = [example.load().image for example in timed], [], []
    for detector in detectors:
        say(f"Model: {detector.model}. Device: {detector.device}.")
        frames = prefetch(example.load() for example in labelled.examples)
        trials.append(Trial.run(detector, frames, labelled.names, min_score))
        rate = frames_per_second(detector, images, min_score)
        about = {"model": detector.model, "device": detector.device, "frames_per_second": rate}
        scores.append(about | trials[-1].figures())
        if as_json:
            emit_json(scores[-1])
    if not as_json:
        print_figures(*scores)
    if report:
        from models.training.report.page import Candidate, write_report

        candidates = list(map(Candidate, models, trials, scores))
        write_report(report, f"{data.absolute().name}, {split}", labelled, candidates)
        say(f"Wrote {report}")
