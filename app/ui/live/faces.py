"""The newest frame of each face."""

import math
from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QGridLayout, QWidget

from app.inspection.state import LiveFrame
from app.ui.causes import title
from app.ui.language import class_label, tr
from app.ui.picture import Box, Picture
from app.ui.widgets import Line
from app.ui.words import DOT, size_text
from camera.frame import CameraHealth


class Faces(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.captions: dict[str, Line] = {}
        self.pictures: dict[str, Picture] = {}
        self._shown: dict[str, LiveFrame | None] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(2)

    def show_text(self, names: Sequence[str], text: str) -> None:
        self._arrange(names)
        self._shown = {}
        for name, picture in self.pictures.items():
            self.captions[name].setText(name)
            picture.show_text(text)

    def show_frames(
        self,
        names: Sequence[str],
        live: Mapping[str, LiveFrame],
        cameras: Mapping[str, CameraHealth],
    ) -> None:
        self._arrange(names)
        for name, picture in self.pictures.items():
            failed = cameras.get(name, CameraHealth()).fault
            frame = None if failed else live.get(name)
            self.captions[name].setText(DOT.join([name, *_doing(frame)]))
            if frame is None:  # an old picture would look like a working camera
                picture.show_text(tr("No camera") if failed else tr("Waiting for the first frame"))
            elif frame.image is None:
                picture.show_text(tr("No image"))
            elif frame is not self._shown.get(name):
                boxes = [
                    Box(d.xyxy, f"{class_label(d.class_name)}  {d.score:.2f}  {size_text(d)}")
                    for d in frame.defects
                ]
                picture.show_image(frame.image, boxes)
            self._shown[name] = frame

    def _arrange(self, names: Sequence[str]) -> None:
        if list(self.pictures) == list(names):
            return
        for widget in (*self.captions.values(), *self.pictures.values()):
            self._grid.removeWidget(widget)
            widget.deleteLater()
        self.captions = {name: Line(name, "caption") for name in names}
        self.pictures, self._shown = {name: Picture(smooth=False) for name in names}, {}
        columns = math.ceil(len(names) / (1 if len(names) < 3 else 2))
        for place, name in enumerate(names):
            row, column = divmod(place, columns)
            self._grid.addWidget(self.captions[name], 2 * row, column)
            self._grid.addWidget(self.pictures[name], 2 * row + 1, column)


def _doing(frame: LiveFrame | None) -> list[str]:
    if frame is None:
        return []
    if frame.part_id is None:
        return [tr("no profile")]
    fault = [f"▲ {title(frame.fault.reason)}"] if frame.fault else []
    return [*fault, frame.part_id, f"{max(frame.at_mm, 0):.0f} mm"]
