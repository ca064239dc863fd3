"""`alusight inspect`."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import AsJson, Device, MinScore
from app.cli.output import emit_json, say
from app.inspection.defect import Defect, named
from app.inspection.evidence import marked_up
from app.inspection.prefetch import prefetch
from app.inspection.screening import screen
from app.verdict import Grade, Verdict, and_more
from camera.images import Image, ImageError, encode_jpeg, list_images, read_image
from models import load_detector
from models.errors import DetectionError


def inspect(
    paths: Annotated[list[Path], typer.Argument(help="Image files and folders.")],
    model: Annotated[Path | None, typer.Option(help="Default: the starter model.")] = None,
    min_score: MinScore = None,
    as_json: AsJson = False,
    save: Annotated[Path | None, typer.Option(help="Write marked-up copies here.")] = None,
    device: Device = "auto",
) -> None:
    """Inspect images and record nothing. Exits with 1 if any could not be inspected."""
    detector = load_detector(model, device)
    say(f"Model: {detector.model}. Device: {detector.device}.")
    files = [file for path in paths for file in list_images(path) or [path]]
    if save:
        save.mkdir(parents=True, exist_ok=True)
    all_inspected = True
    for file, image, fault in prefetch(_read(files)):
        defects: list[Defect] = []
        if image is not None:
            try:
                defects = named(detector.detect(image, min_score), detector.names)
            except DetectionError as error:
                fault = f"detection failed: {error}"
            if save:
                _unused_name(save, file).write_bytes(encode_jpeg(marked_up(image, defects)))
        result = _grade(defects, fault)
        inspected = result.verdict is not Verdict.UNINSPECTED
        all_inspected &= inspected
        if as_json:
            rows = [{"class": d.class_name, "score": d.score, "xyxy": d.xyxy} for d in defects]
            record = {"image": str(file), "verdict": result.verdict, "reason": result.reason}
            emit_json(record | {"defects": rows} | ({} if inspected else {"error": fault}))
        else:
            print(f"{result.verdict:<11} {file}: {result.reason}", flush=True)
    raise typer.Exit(0 if all_inspected else 1)


def _read(files: list[Path]) -> Iterator[tuple[Path, Image | None, str | None]]:
    for file in files:
        if file.is_dir():
            yield file, None, "the folder holds no JPEG, PNG, BMP or TIFF files"
            continue
        try:
            image = read_image(file)
        except ImageError as error:
            yield file, None, str(error)
        else:
            fault = screen(image)
            yield file, image, fault.text if fault else None


def _grade(defects: list[Defect], fault: str | None) -> Grade:
    """A lone image has no scale and no recipe, so any defect rejects."""
    if not defects:
        return (
            Grade(Verdict.UNINSPECTED, fault) if fault else Grade(Verdict.PASS, "no defect found")
        )
    worst = defects[0]
    x0, y0, x1, y1 = worst.xyxy
    reason = f"{worst.class_name}, score {worst.score:.2f}, {x1 - x0:.0f} × {y1 - y0:.0f} px"
    reason += and_more(len(defects) - 1, "defect")
    return Grade(Verdict.REJECT, f"{reason}; also {fault}" if fault else reason)


def _unused_name(folder: Path, file: Path) -> Path:
    """Nothing is overwritten: the folder may hold the originals, and two files may share a name."""
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    names = (folder / f"{file.stem}{ending}.jpg" for ending in endings)
    return next(name for name in names if not name.exists())
