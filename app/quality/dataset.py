"""Reviewed frames as a YOLO data set."""

import hashlib
import shutil
import tempfile
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from app.errors import StoreError
from app.jobs import OnProgress
from app.store.case import Case, StoredFrame, read_case
from app.store.database import Database
from app.store.filter import Filter, batches
from app.store.tables import DigestRow

_VAL_ONE_IN = 5
_FEWEST_FOR_VAL = 10


@dataclass
class Exported:
    frames: int = 0
    negatives: int = 0
    """Frames with no defect: false alarms, and those that were checked and found clean."""
    boxes: int = 0
    undecided: int = 0
    """Frames left out, since they show a detection that nobody has judged."""
    missing: int = 0


@dataclass(frozen=True)
class _Sample:
    profile_id: int
    frame: StoredFrame
    labels: list[tuple[str, tuple[float, ...]]]


def export_dataset(data_dir: Path, wanted: Filter, out: Path, on_progress: OnProgress) -> Exported:
    """`out` appears whole or not at all. Sources are never mixed; the default is the cameras."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise StoreError(f"{out} is not an empty folder; choose a new one")
    result, samples = Exported(), []
    names: dict[str, None] = {}
    wanted = replace(wanted, source=wanted.source or "camera")
    with closing(Database.existing(data_dir)) as database:
        for _, ids, _ in batches(database, [*wanted.conditions(), DigestRow.reviewed.is_(True)]):
            for case in (read_case(database, profile_id) for profile_id in ids):
                on_progress(0)
                names |= dict.fromkeys(case.classes)
                samples += _samples(case, result)
    if not samples:
        raise StoreError(
            f"no reviewed frame from the source {wanted.source} matches; "
            f"{result.undecided} show a detection that is still to be judged"
        )
    names |= dict.fromkeys(name for sample in samples for name, _ in sample.labels)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".part", out.name, out.parent) as scratch:
        draft = Path(scratch) / "set"
        _write(samples, list(names), draft, on_progress)
        if out.exists():
            out.rmdir()
        draft.rename(out)
    result.frames, result.boxes = len(samples), sum(len(sample.labels) for sample in samples)
    result.negatives = sum(not sample.labels for sample in samples)
    return result


def _samples(case: Case, result: Exported) -> list[_Sample]:
    samples = []
    for frame in (frame for frame in case.frames if frame.id in case.looked_at):
        marks = [(mark, box) for mark, box in case.marks_on(frame) if mark.stands]
        if not all(mark.review for mark, _ in marks):
            result.undecided += 1
        elif not frame.path.is_file():
            result.missing += 1
        else:
            labels = [(mark.defect.class_name, box) for mark, box in marks]
            samples.append(_Sample(case.record["id"], frame, labels))
    return samples


def _write(samples: list[_Sample], names: list[str], folder: Path, on_progress: OnProgress) -> None:
    """A profile's frames stay on one side of the split, and keep it from one export to the next."""
    labelled = {sample.profile_id for sample in samples if sample.labels}
    splits = set()
    for done, sample in enumerate(samples):
        on_progress(done / len(samples))
        lot = hashlib.sha256(str(sample.profile_id).encode()).digest()[0]
        split = "val" if len(labelled) >= _FEWEST_FOR_VAL and lot % _VAL_ONE_IN == 0 else "train"
        splits.add(split)
        stem, (width, height) = f"{sample.profile_id}-{sample.frame.id}", sample.frame.wh
        for kind in ("images", "labels"):
            (folder / kind / split).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(sample.frame.path, folder / "images" / split / f"{stem}.jpg")
        rows = (
            f"{names.index(name)} {(x0 + x1) / 2 / width:.6f} {(y0 + y1) / 2 / height:.6f} "
            f"{(x1 - x0) / width:.6f} {(y1 - y0) / height:.6f}\n"
            for name, (x0, y0, x1, y1) in sample.labels
        )
        (folder / "labels" / split / f"{stem}.txt").write_text("".join(rows))
    description = {**{split: f"images/{split}" for split in sorted(splits)}, "names": names}
    (folder / "data.yaml").write_text(yaml.safe_dump(description, allow_unicode=True), "utf-8")
