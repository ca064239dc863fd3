"""A box that is being drawn or changed, by mouse or by keyboard."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF

from app.inspection.defect import Defect
from app.store.case import StoredFrame
from app.store.marks import Mark
from app.ui.language import class_label
from app.ui.picture import Box
from app.ui.review.case_view import CaseView
from app.ui.widgets import bind

_COLOUR = "#2f6fb5"
_STEP_PX, _NEW_PX, _SMALLEST_PX = 6, 60, 2
"""The first two on the screen, so that zooming in gives finer steps."""
_ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}


class Boxing:
    def __init__(self, view: CaseView) -> None:
        self._view = view
        self.mark: Mark | None = None
        """Whose box it is, unless it is a new defect's."""
        view.picture.dragged.connect(self._drag)
        for key, (x, y) in _ARROWS.items():
            bind(view, f"Shift+{key}", partial(self._nudge, (x, y, x, y)), repeat=True)
            bind(view, f"Ctrl+{key}", partial(self._nudge, (0, 0, x, y)), repeat=True)

    def begin(self, frame: StoredFrame, mark: Mark | None, class_name: str) -> None:
        picture, self.mark = self._view.picture, mark
        middle = QRectF(picture.rect()).center()
        corners = (picture.to_image(middle + QPointF(px, px)) for px in (-_NEW_PX / 2, _NEW_PX / 2))
        own = frame.box_px(mark.defect) if mark else None
        xyxy = own or [side for corner in corners for side in (corner.x(), corner.y())]
        self._view.draft = Box(xyxy, class_label(class_name), _COLOUR, bold=True, clearance_px=0)
        self._place(np.array(xyxy))

    def end(self) -> None:
        self._view.draft = None
        self._view.redraw()

    def defect(self, frame: StoredFrame, box: Box, class_name: str) -> Defect:
        """An end that is left at the frame's edge keeps whatever lies beyond it."""
        new = frame.placed(Defect(class_name, 1, ()), box.xyxy)
        if self.mark is None:
            return new
        (old_from, old_to), (new_from, new_to) = self.mark.defect.along_mm, new.along_mm
        from_mm = min(old_from, new_from) if box.xyxy[0] <= 0 else new_from
        to_mm = max(old_to, new_to) if box.xyxy[2] >= frame.wh[0] else new_to
        return replace(new, along_mm=(from_mm, to_mm))

    def _drag(self, start: QPointF, end: QPointF) -> None:
        box = QRectF(start, end).normalized()
        self._place(np.array([box.left(), box.top(), box.right(), box.bottom()]))

    def _nudge(self, sides: tuple[int, ...]) -> None:
        if draft := self._view.draft:
            step_px = max(_STEP_PX / self._view.picture.transform().m11(), 1)
            self._place(np.add(draft.xyxy, np.multiply(sides, step_px)))

    def _place(self, xyxy: NDArray[np.float64]) -> None:
        view = self._view
        if view.draft and view.frame:
            low = np.clip(xyxy[:2], 0, np.subtract(view.frame.wh, _SMALLEST_PX))
            high = np.clip(xyxy[2:], low + _SMALLEST_PX, view.frame.wh)
            view.draft = replace(view.draft, xyxy=[*low.tolist(), *high.tolist()])
            view.redraw()
