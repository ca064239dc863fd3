"""The newest frame of each face."""

import math
from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QGridLayout, QWidget

from app.inspection.state import LiveFrame
from app.ui.picture import Picture
from app.ui.theme import label
from camera.frame import CameraHealth


class Faces(QWidget):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self.captions = {name: label("caption", name, wrap=True) for name in names}
        self._pictures = {name: Picture(labelled=True) for name in names}
        self._shown: dict[str, LiveFrame | None] = {}
        layout, columns = QGridLayout(self), math.ceil(math.sqrt(len(names)))
        layout.setContentsMargins(0, 0, 0, 0)
        for place, name in enumerate(names):
            row, column = divmod(place, columns)
            layout.addWidget(self.captions[name], 2 * row, column)
            layout.addWidget(self._pictures[name], 2 * row + 1, column)
            layout.setRowStretch(2 * row + 1, 1)
            layout.setColumnStretch(column, 1)
            self._pictures[name].show_text("Waiting for the first frame")

    def show_state(
        self, live: Mapping[str, LiveFrame], cameras: Mapping[str, CameraHealth]
    ) -> None:
        for name, picture in self._pictures.items():
            health = cameras.get(name, CameraHealth())
            frame = None if health.fault else live.get(name)
            self.captions[name].setText("  ·  ".join([name, *_doing(frame), *_losses(health)]))
            if health.fault:  # an old picture would look like a working camera
                picture.show_text("No camera")
            elif frame and frame.image is None:
                picture.show_text("No image")
            elif frame and frame.image is not None and frame is not self._shown.get(name):
                picture.show_image(frame.image, frame.defects, frame.image.shape[1])
            self._shown[name] = frame


def _doing(frame: LiveFrame | None) -> list[str]:
    if frame is None:
        return []
    if frame.part_id is None:
        return ["no profile"]
    outcome = f"▲ {frame.fault.text}" if frame.fault else f"inspected in {frame.detect_ms:.0f} ms"
    return [f"part {frame.part_id} at {max(frame.at_mm, 0):.0f} mm", outcome]


def _losses(health: CameraHealth) -> list[str]:
    counts = {"lost": health.lost, "incomplete": health.incomplete}
    return [f"{count} {what}" for what, count in counts.items() if count]
