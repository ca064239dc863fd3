"""Puts the report together as one file that needs no other."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from camera.images import encode_jpeg
from models.inference.loading import load_network
from models.networks.network import Network
from models.replacing import replacing
from models.training import tables
from models.training.datasets.splits import Split
from models.training.evaluation import Trial
from models.training.report import cases, charts
from models.training.report.heat_maps import with_heat

_WORST, _EXPLAINED = 8, 4


@dataclass(frozen=True)
class Candidate:
    file: Path
    trial: Trial
    figures: Mapping[str, Any]


def write_report(out: Path, title: str, data: Split, candidates: Sequence[Candidate]) -> None:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters["base64"] = lambda data: b64encode(data).decode()
    means = {f"{n}. {c.file.name}": _curves(c.trial).values() for n, c in enumerate(candidates, 1)}
    compared = {name: np.mean(list(curves), axis=0) for name, curves in means.items() if curves}
    page = templates.get_template("report.html").render(
        title=title,
        figures=candidates[0].figures,
        notes=data.notes,
        summary=tables.side_by_side([candidate.figures for candidate in candidates]),
        compared=charts.precision_and_recall(compared) if len(compared) > 1 else None,
        models=[_section(candidate, data) for candidate in candidates],
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as draft:
        draft.write_text(page, "utf-8", "backslashreplace")


def _curves(trial: Trial) -> dict[str, Any]:
    return {
        trial.classes[class_id]: trial.ranking.curve(class_id)
        for class_id in trial.ranking.class_ids
    }


def _section(candidate: Candidate, data: Split) -> dict[str, Any]:
    trial, (network, manifest) = candidate.trial, load_network(candidate.file)
    missed, false = cases.misses(trial), cases.false_marks(trial)
    curve = manifest.scores.get("training", {}).get("curve", ())

    def gallery(
        chosen: Sequence[cases.Case], explained_by: Network | None = None
    ) -> Iterator[dict[str, Any]]:
        for case in chosen:
            example = data.examples[case.frame]
            image = example.load().image
            if explained_by:
                image = with_heat(explained_by, manifest.tile_px, image, case)
            yield {
                "jpeg": encode_jpeg(cases.picture(case, image, trial), 85),
                "class": trial.classes[case.class_id],
                "score": case.score,
                "file": example.path.name,
            }

    def known(chosen: Sequence[cases.Case]) -> list[cases.Case]:
        return [case for case in chosen if case.class_id < len(manifest.classes)][:_EXPLAINED]

    return {
        "name": trial.detector.model,
        "about": f"{manifest.arch}, {manifest.tile_px} px tiles, on {trial.detector.device}",
        "tables": [tables.by_class(candidate.figures), tables.by_size(candidate.figures)],
        "threshold_costs": charts.threshold_costs(trial),
        "precision_and_recall": charts.precision_and_recall(_curves(trial)),
        "confusion": charts.confusion_matrix(trial),
        "training": charts.training_curves(curve) if len(curve) > 1 else None,
        "miss_count": len(missed),
        "misses": list(gallery(missed[:_WORST])),
        "false_count": len(false),
        "false_marks": list(gallery(false[:_WORST])),
        "heat": network
        and {
            "Found": list(gallery(known(cases.hits(trial)), network)),
            "Missed": list(gallery(known(missed), network)),
        },
    }
