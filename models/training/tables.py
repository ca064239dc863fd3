"""An evaluation's figures as rows of text, the heading first, for the terminal and the report."""

from collections.abc import Mapping, Sequence
from typing import Any

Rows = list[list[str]]
Figures = Mapping[str, Any]

_SIZE_NAMES = {"small": "under 32² px", "medium": "32² to 96² px", "large": "96² px or more"}


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def by_class(figures: Figures) -> Rows:
    keys = ("precision", "recall", "ap50", "ap50_95", "found_rate")
    overall = {**figures, "ap50": figures["map50"], "ap50_95": figures["map50_95"]}
    overall["false_marks"] = sum(row["false_marks"] for row in figures["classes"].values())
    return [
        ["Class", "Labels", "P", "R", "AP@0.5", "AP@0.5:0.95", "Found", "False marks"],
        *(
            [
                name,
                str(row["labelled"]),
                *(_percent(row[key]) for key in keys),
                str(row["false_marks"]),
            ]
            for name, row in [*figures["classes"].items(), ("all", overall)]
        ),
    ]


def by_size(figures: Figures) -> Rows:
    return [
        ["Size", "Labels", "AP@0.5", "AP@0.5:0.95", "Found"],
        *(
            [
                _SIZE_NAMES[size],
                str(row["labelled"]),
                *(_percent(row[key]) for key in ("ap50", "ap50_95", "found_rate")),
            ]
            for size, row in figures["sizes"].items()
        ),
    ]


def side_by_side(models: Sequence[Figures]) -> Rows:
    def column(figures: Figures) -> dict[str, str]:
        defective, per_found = figures["defective_frames"], figures["detections_per_found"]
        clean = figures["frames"] - defective
        return {
            "": figures.get("model", ""),
            "Defective frames passed": f"{figures['defective_frames_passed']} of {defective}",
            "Clean frames rejected": f"{figures['clean_frames_rejected']} of {clean}",
            "Defects found, %": _percent(figures["found_rate"]),
            "False marks a frame": f"{figures['false_marks_per_frame']:.2f}",
            "Detections per found defect": "-" if per_found is None else f"{per_found:.2f}",
            "Precision, %": _percent(figures["precision"]),
            "Recall, %": _percent(figures["recall"]),
            "mAP@0.5": _percent(figures["map50"]),
            "mAP@0.5:0.95": _percent(figures["map50_95"]),
            "Frames a second": str(figures.get("frames_per_second", "-")),
        }

    columns = list(map(column, models))
    return [[name, *(values[name] for values in columns)] for name in columns[0]]
