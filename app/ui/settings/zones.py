"""A recipe's bands and zones, as tables and drawn on a face's picture."""

import math

from PySide6.QtCore import QPointF
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.inspection.recipes.recipe import Face, Zone
from app.ui.asking import ask_text
from app.ui.language import tr
from app.ui.picture import Box, Picture
from app.ui.settings.fields import Field, Values, fields_of
from app.ui.settings.forms import Rows
from app.ui.shell import Shell
from app.ui.widgets import Choice, button, column, row
from camera.frame import DEFAULT_FACE, DEFAULT_MM_PER_PX

_BAND, _ZONE = "#3b4148", "#2f6fb5"


class Zones(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.face, self.picture = Choice(on_choice=self.take_picture), Picture()
        titles = {"band_mm": tr("Band, mm"), "camera.exposure_us": tr("Exposure, µs")}
        self.faces = Rows([Field("name", tr("Face")), *fields_of(Face, titles)], tr("Bands"))
        titles = {"name": tr("Name"), "face": tr("Face"), "across_mm": tr("Across, mm")}
        self.zones = Rows(fields_of(Zone, titles), tr("Zones"))
        self.draw_band = button(tr("Draw the band"), lambda: self._choose_tool(band=True))
        self.draw_zone = button(tr("Draw a zone"), lambda: self._choose_tool(band=False))
        for tool in (self.draw_band, self.draw_zone):
            tool.setCheckable(True)
        anew = button(tr("New picture"), self.take_picture)
        tools = row((self.face, 1), anew, self.draw_band, self.draw_zone, spacing=4)
        tables = column(self.faces, self.zones)
        self.setLayout(
            row((column(tools, (self.picture, 1)), 4), (tables, 3), margin=4, spacing=12)
        )
        self.picture.dragged.connect(self._drawn)
        for rows in (self.faces, self.zones):
            rows.changed.connect(self._draw)

    def load(self, values: Values) -> None:
        self.faces.load([{"name": name} | face for name, face in values.get("faces", {}).items()])
        self.zones.load(values.get("zones", []))

    def tables(self) -> Values:
        return {"faces": self.faces.named(), "zones": self.zones.rows()}

    def showEvent(self, event: QShowEvent) -> None:
        self.take_picture()

    def take_picture(self) -> None:
        self.face.offer(
            (name, name) for name in self._shell.runner.config.cameras or [DEFAULT_FACE]
        )
        if (image := self._shell.picture(self.face.value)) is None:
            self.picture.show_text(tr("Start the station, or a camera's preview, for a picture."))
        else:
            self.picture.show_image(image)
            self._draw()

    @property
    def _mm_per_px(self) -> float:
        runner, face = self._shell.runner, self.face.value
        if runner.state and face not in self._shell.previewed:
            return runner.state.setup.layout.mm_per_px.get(face, DEFAULT_MM_PER_PX)
        camera = runner.config.cameras.get(face)
        return camera.mm_per_px if camera else DEFAULT_MM_PER_PX

    def _choose_tool(self, band: bool) -> None:
        (self.draw_zone if band else self.draw_band).setChecked(False)
        self.picture.drawing = self.draw_band.isChecked() or self.draw_zone.isChecked()

    def _drawn(self, start: QPointF, end: QPointF) -> None:
        """Rounded outwards, so that nothing that was drawn is left out."""
        top, bottom = sorted(10 * point.y() * self._mm_per_px for point in (start, end))
        span, face = [math.floor(top) / 10, math.ceil(bottom) / 10], self.face.value
        if self.draw_band.isChecked():
            rows = self.faces.rows()
            own = next((values for values in rows if values.get("name") == face), {"name": face})
            self.faces.load(
                [*(values for values in rows if values is not own), own | {"band_mm": span}]
            )
        else:
            zone = {"face": face, "across_mm": span}
            ask_text(
                self, tr("The zone's name"), lambda name: self.zones.add({"name": name} | zone)
            )
        for tool in (self.draw_band, self.draw_zone):
            tool.setChecked(False)
        self.picture.drawing = False

    def _draw(self) -> None:
        if (image := self.picture.image) is None:
            return
        face, (height, width), boxes = self.face.value, image.shape[:2], []
        bands = [(v, "name", "band_mm", tr("inspected"), _BAND) for v in self.faces.rows(False)]
        zones = [
            (v, "face", "across_mm", str(v.get("name", "")), _ZONE) for v in self.zones.rows(False)
        ]
        for values, where, key, text, colour in (*bands, *zones):
            faces = values.get(where, [])
            match values.get(key, [0, math.inf]):
                case [int() | float() as top, int() | float() as bottom] if face in (
                    [faces] if isinstance(faces, str) else faces
                ):
                    y0, y1 = (min(mm / self._mm_per_px, height) for mm in (top, bottom))
                    inset = 0.3 * width * (colour == _ZONE)
                    boxes.append(Box((inset, y0, width - inset, y1), text, colour, clearance_px=0))
        self.picture.show_image(image, boxes)
