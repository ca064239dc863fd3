"""The cameras: finding them, their settings and features, their picture and its scale."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QTabWidget

from app.config import CameraConfig
from app.errors import ConfigError
from app.inspection.line.camera_process import discover
from app.inspection.line.preview import Preview
from app.inspection.runner import Phase
from app.toml_file import validated
from app.ui.asking import ask_text
from app.ui.foot import Message
from app.ui.language import tr
from app.ui.settings.calibration import Calibration
from app.ui.settings.fields import Field, Values, fields_of
from app.ui.settings.forms import Form, Pairs
from app.ui.settings.pages import ConfigPage
from app.ui.shell import Shell
from app.ui.widgets import Choice, Table, button, column, holder, label, row
from camera.frame import DEFAULT_FACE

if TYPE_CHECKING:
    from camera.gentl.producers import CameraInfo


class CamerasPage(ConfigPage):
    def __init__(self, shell: Shell, message: Message) -> None:
        super().__init__()
        self._shell, self._message, self._lane = shell, message, shell.lane(self, message.complain)
        self._cameras: dict[str, Values] = {}
        self._face: str | None = None
        self._listed: list[tuple[str, str, str]] = []
        self.faces, self.found = Choice(on_choice=self._turn), Choice(on_choice=self._take_serial)
        self.search = button(tr("Find cameras"), self._find)
        self.add = button(tr("Add"), lambda: ask_text(self, tr("The face that it sees"), self._add))
        self.remove = button(tr("Remove"), self._remove)
        titles = {
            "serial": tr("Serial number"),
            "mm_per_px": tr("Scale, mm per pixel"),
            "travel": tr("Profiles move"),
            "offset_mm": tr("From the sensor, mm"),
            "latency_ms": tr("Latency, ms"),
            "trigger": tr("Trigger"),
            "trigger_source": tr("Trigger input"),
            "frame_rate": tr("Frames a second"),
            "exposure_us": tr("Exposure, µs"),
            "gain_db": tr("Gain, dB"),
            "pixel_format": tr("Pixel format"),
            "width_px": tr("Width, px"),
            "height_px": tr("Height, px"),
        }
        self.form = Form(fields_of(CameraConfig, titles))
        self.features = Pairs(tr("Features to set"), tr("Name"), Field("", tr("Value"), "guess"))
        self.offered = Table([tr("Name"), tr("Value"), tr("Allowed")])
        self.offered.cellDoubleClicked.connect(self._take_feature)
        self.calibration = Calibration(lambda scale: self.form.enter("mm_per_px", f"{scale:.6g}"))
        self.preview = button(tr("Preview"), self._toggle_preview)
        self.preview.setCheckable(True)
        self.calibration.bar.insertWidget(0, self.preview)
        hint = tr("What the camera has, once a preview has run. A double click takes one over.")
        features = column(self.features, label(hint, "caption", True), (self.offered, 1), margin=4)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.calibration, tr("Picture and scale"))
        self.tabs.addTab(holder(features), tr("Features"))
        bar = row(
            label(tr("Face")), (self.faces, 1), self.add, self.remove, self.search, (self.found, 2)
        )
        self.setLayout(
            column(bar, (row((column(self.form, None), 2), (self.tabs, 3), spacing=14), 1))
        )

    def load(self, values: Values) -> None:
        self._cameras = dict(values.get("cameras", {}))
        self._show(self._face if self._face in self._cameras else next(iter(self._cameras), None))

    def applied(self, values: Values) -> Values:
        self._keep()
        others = {key: table for key, table in values.items() if key != "cameras"}
        return others | {"cameras": dict(self._cameras)} if self._cameras else others

    def refresh(self) -> None:
        shell, preview, face = self._shell, self._shell.preview, self._face or DEFAULT_FACE
        if preview and preview.error:
            self._message.complain(preview.error)
            self._stop_preview()
        elif preview:
            if preview.image is not None:
                shell.previewed[face] = preview.image
            if preview.features is not self._listed:
                self._listed = preview.features
                self.offered.show_rows(self._listed)
        self.preview.setChecked(shell.preview is not None)
        running = shell.runner.phase is Phase.RUNNING
        hint = tr("Waiting for the first frame") if running or preview else tr("Press Preview")
        self.calibration.show_image(shell.picture(face), hint)

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop_preview()

    def _show(self, face: str | None) -> None:
        self._stop_preview()
        self._face, camera = face, self._cameras.get(face or "", {})
        self.faces.offer((name, name) for name in self._cameras)
        self.faces.choose(face)
        self.form.load(camera)
        self.features.load_pairs(camera.get("features", {}))
        for part in (self.form, self.features, self.remove, self.preview):
            part.setEnabled(face is not None)

    def _keep(self) -> None:
        if self._face:
            camera = dict(self.form.applied(self._cameras[self._face]))
            camera.pop("features", None)
            features = self.features.pairs()
            self._cameras[self._face] = camera | {"features": features} if features else camera

    def _turn(self, face: str | None = None) -> None:
        try:
            self._keep()
        except ConfigError as error:
            self._message.complain(str(error))
            self.faces.choose(self._face)
        else:
            self._show(face or self.faces.value)

    def _add(self, face: str) -> None:
        serial = {"serial": self.found.value} if self.found.value else {}
        self._cameras.setdefault(face, serial | {"travel": "left"})
        self._turn(face)

    def _remove(self) -> None:
        self._cameras.pop(self._face or "")
        self._show(next(iter(self._cameras), None))

    def _find(self) -> None:
        def show(result: tuple[list["CameraInfo"], list[str]]) -> None:
            found, problems = result
            named = [(f"{each.serial}  {each.vendor} {each.model}", each.serial) for each in found]
            self.found.offer([(tr("Cameras found: {n}").format(n=len(found)), None), *named])
            self._message.complain("; ".join(problems)) if problems else self._message.say("")

        self._message.say(tr("Looking for cameras…"))
        self._lane.latest(partial(discover, self._shell.runner.config.acquisition.producers), show)

    def _take_serial(self) -> None:
        if self._face and self.found.value:
            self.form.enter("serial", self.found.value)

    def _take_feature(self, place: int, _: int) -> None:
        name, value, _allowed = self._listed[place]
        self.features.add(Field("value", "", "guess").put({"name": name}, value))

    def _toggle_preview(self) -> None:
        shell, runner = self._shell, self._shell.runner
        if shell.preview or not self._face:
            self._stop_preview()
            return
        try:
            self._keep()
            unscaled = {"mm_per_px": 1} | self._cameras[self._face]
            camera = validated(CameraConfig, unscaled, runner.file.path)
        except ConfigError as error:
            self._message.complain(str(error))
        else:
            shell.preview = Preview(runner.config.acquisition.producers, camera, runner.lending())

    def _stop_preview(self) -> None:
        if preview := self._shell.preview:
            preview.stop()
        self._shell.preview = None
