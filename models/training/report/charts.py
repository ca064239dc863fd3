"""The report's charts, as SVG. Their text stays text, so the browser's fonts draw any script."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from models.training.evaluation import CURVE_FLOOR, Trial
from models.training.metrics import confusion, finds

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
}
_RED, _BLUE, _GREY = "#c0272d", "#2563a8", "#70777f"
_LONGEST_NAME = 24


@contextmanager
def _chart(svg: io.BytesIO, x: str, y: str) -> Iterator[Axes]:
    with (
        matplotlib.rc_context(_STYLE),
        warnings.catch_warnings(action="ignore"),
    ):  # of missing glyphs
        figure = Figure((5.2, 3.8), layout="constrained")
        axes = figure.add_subplot(xlabel=x, ylabel=y)
        yield axes
        figure.savefig(
            svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def precision_and_recall(curves: Mapping[str, Any]) -> bytes:
    with _chart(svg := io.BytesIO(), "Recall, %", "Precision at IoU 0.5, %") as axes:
        lines = [axes.plot(range(101), 100 * curve)[0] for curve in curves.values()]
        names = [f"{_short(name)} {100 * curve.mean():.0f}" for name, curve in curves.items()]
        axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), title="AP")
        axes.set(xlim=(0, 100), ylim=(0, 102))
    return svg.getvalue()


def confusion_matrix(trial: Trial) -> bytes:
    counts = confusion(trial.found, trial.truth, len(trial.classes))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    names = [*map(_short, trial.classes), "nothing"]
    with _chart(svg := io.BytesIO(), "Detected", "Labelled") as axes:
        axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1)
        middles = np.arange(len(names)) + 0.5
        axes.set_xticks(middles, names, rotation=40, ha="right")
        axes.set_yticks(middles, names)
        axes.invert_yaxis()
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.6 else "black"
            axes.text(
                column + 0.5, row + 0.5, counts[row, column], ha="center", va="center", color=colour
            )
    return svg.getvalue()


def threshold_costs(trial: Trial) -> bytes:
    """With one threshold for all classes, a frame is rejected if its best detection reaches it."""
    thresholds = np.linspace(CURVE_FLOOR, 0.99, 98)
    best = np.array([seen.score.max(initial=0) for seen in trial.ranked])
    defective = np.array([len(labels) > 0 for labels in trial.truth])
    frames = zip(trial.ranked, trial.truth, strict=True)
    false = np.concatenate(
        [seen.score[~finds(seen, labels).any(axis=1)] for seen, labels in frames]
    )
    with _chart(svg := io.BytesIO(), "Score threshold", "% of frames") as axes:
        lines = []
        if defective.any():
            escapes = (best[defective, None] < thresholds).mean(axis=0)
            lines += axes.plot(
                thresholds, 100 * escapes, _RED, label=f"Escapes, of {defective.sum()} defective"
            )
        if not defective.all():
            rejects = (best[~defective, None] >= thresholds).mean(axis=0)
            lines += axes.plot(
                thresholds,
                100 * rejects,
                _BLUE,
                label=f"False rejects, of {(~defective).sum()} clean",
            )
        marks = axes.twinx()
        per_frame = (false[:, None] >= thresholds).sum(axis=0) / len(best)
        lines += marks.plot(
            thresholds, per_frame, _GREY, linestyle="--", label="False marks a frame (right)"
        )
        marks.set(ylim=(0, 5))
        own = [
            axes.axvline(t, color="black", linewidth=0.6, label="Thresholds in use")
            for t in set(trial.thresholds)
        ]
        axes.legend(handles=[*lines, own[0]], loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
        axes.set(xlim=(0, 1), ylim=(0, 102))
    return svg.getvalue()


def training_curves(curve: Sequence[Mapping[str, float]]) -> bytes:
    with _chart(svg := io.BytesIO(), "Epoch", "Loss") as axes:
        epochs = [point["epoch"] for point in curve]
        for key, name, colour in (
            ("loss", "Training", _GREY),
            ("set_aside_loss", "Set aside", _BLUE),
        ):
            axes.plot(
                epochs, [point.get(key, np.nan) for point in curve], colour, marker=".", label=name
            )
        axes.set(ylim=(0, 1.5 * max(point["loss"] for point in curve)))
        axes.legend()
    return svg.getvalue()
