"""A model's card, and how it did on the golden set."""

from PySide6.QtWidgets import QWidget

from app.quality.trial import Card, Concern, Showing, Trial
from app.ui.language import class_label, tr
from app.ui.widgets import Line, Table, column, label


class TrialView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.card = Line(role="heading"), label(wrap=True)
        self.table = Table([tr("Golden set"), tr("In use"), tr("New")], stretching=0)
        self.table.verticalHeader().setDefaultSectionSize(26)
        self.table.setFixedHeight(5 * 26 + 42)
        self.summary, self.concerns = label(wrap=True), label(role="warning", wrap=True)
        parts = (self.title, self.card, self.table, self.summary, self.concerns)
        self.setLayout(column(*parts, None, spacing=6))
        self.clear(tr("Choose a model to see its card and try it."))

    def clear(self, title: str) -> None:
        self.title.setText(title)
        for text in (self.card, self.summary, self.concerns):
            text.clear()
        self.table.hide()

    def show_card(self, card: Card) -> None:
        info = card.info
        classes = [f"{class_label(name)} {level:.2f}" for name, level in info.thresholds.items()]
        lines = [
            f"{card.arch}, {card.tile_px} px, {info.device}",
            tr("Classes and thresholds: {classes}").format(classes=_some(classes)),
        ]
        match card.scores:
            case {
                "training": {"frames": int(frames)},
                "set_aside": {"found_rate": float(found), "false_marks_per_frame": float(marks)},
            }:
                text = tr(
                    "Trained on {frames} frames. On those set aside it found {found} of the "
                    "defects, with {marks} false marks a frame."
                )
                lines.append(text.format(frames=frames, found=f"{found:.0%}", marks=f"{marks:.2f}"))
        self.title.setText(info.model)
        self.card.setText("\n".join([*lines, *info.notices]))

    def show_trial(self, trial: Trial) -> None:
        rejects, others = len(trial.rejects), len(trial.frames) - len(trial.rejects)

        def cells(showing: Showing | None) -> list[str]:
            if showing is None:
                return ["-"] * len(titles)
            return [
                f"{len(showing.rejected)} / {rejects}",
                f"{len(showing.found)} / {trial.defects}",
                f"{showing.false_rejects} / {others}",
                str(showing.false_marks),
                f"{showing.median_ms or 0:.0f} ms",
            ]

        titles = [tr("Rejects caught"), tr("Defects found"), tr("Good frames rejected")]
        titles += [tr("False marks"), tr("Time a frame, beside the line")]
        self.table.show_rows(list(zip(titles, cells(trial.current), cells(trial.new), strict=True)))
        self.table.setVisible(bool(trial.frames))
        gains = tr("Defects gained: {gained}. Lost: {lost}.").format(
            gained=trial.gained, lost=trial.lost
        )
        uncovered = tr("No rule covers these classes, so they reject: {classes}")
        classes = _some(list(map(class_label, trial.uncovered)))
        lines = [gains] * bool(trial.frames) + [uncovered.format(classes=classes)] * bool(classes)
        self.summary.setText("\n".join(lines))
        self.concerns.setText("\n".join(f"▲ {_worded(each, trial)}" for each in trial.concerns))


def _worded(concern: Concern, trial: Trial) -> str:
    def parts(frame_ids: set[int]) -> str:
        return _some(sorted({trial.frames[frame_id] for frame_id in frame_ids}))

    match concern:
        case Concern.NO_GOLDEN_REJECTS:
            return tr("No reject is pinned for this recipe, so nothing shows that the model works.")
        case Concern.LOST_REJECTS:
            return tr("Golden rejects that would now pass: {parts}").format(
                parts=parts(trial.lost_rejects)
            )
        case Concern.MISSED_REJECTS:
            missed = parts(trial.passed_rejects - trial.lost_rejects)
            return tr("Golden rejects that both models pass: {parts}").format(parts=missed)
        case Concern.UNREADABLE:
            return tr("Golden frames that cannot be read: {n}").format(n=trial.unreadable)
        case Concern.OTHER_RECIPES:
            text = tr("These recipes name no model, and would get this one untried: {recipes}")
            return text.format(recipes=_some(list(trial.other_recipes)))


def _some(names: list[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + f", … ({len(names)})" * (len(names) > most)
