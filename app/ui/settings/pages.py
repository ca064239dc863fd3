"""The pages that each edit a part of the configuration, but for the cameras."""

from PySide6.QtWidgets import QWidget

from app.config import Config, ShiftConfig
from app.inspection.runner import Phase
from app.plc.registers import CONTROL, STATION_START, Bits, Control
from app.ui.language import tr
from app.ui.settings.fields import Field, Values, fields_of
from app.ui.settings.forms import Form, Pairs
from app.ui.shell import Shell
from app.ui.widgets import Table, column, label, row


class ConfigPage(QWidget):
    def load(self, values: Values) -> None:
        raise NotImplementedError

    def applied(self, values: Values) -> Values:
        """`values`, with what has been entered here. Raises `ConfigError`."""
        raise NotImplementedError

    def refresh(self) -> None:
        """For what it shows live."""


class FormPage(ConfigPage):
    def __init__(self, titles: dict[str, str], hint: str = "", columns: int = 1) -> None:
        super().__init__()
        self.form = Form(fields_of(Config, titles), columns)
        self.body = row((column(self.form, label(hint, "caption", True), None), 2), spacing=16)
        self.setLayout(self.body)

    def load(self, values: Values) -> None:
        self.form.load(values)

    def applied(self, values: Values) -> Values:
        return self.form.applied(values)


def line_page() -> FormPage:
    titles = {
        "line.ends": tr("Ends are found by"),
        "line.position": tr("Position comes from"),
        "line.speed_mm_s": tr("Speed, mm/s"),
        "line.advance_mm": tr("Advance per frame, mm"),
        "line.frames_per_profile": tr("Frames per profile"),
        "line.pause_s": tr("Pause between bursts, s"),
        "line.timeout_s": tr("Wait for a silent camera, s"),
        "line.min_gap_mm": tr("Shortest gap, mm"),
        "line.metal_contrast": tr("Contrast of metal to belt"),
        "line.margin_mm": tr("Margin at each end, mm"),
        "line.jitter_mm": tr("Jitter between frames, mm"),
        "line.max_length_mm": tr("Longest profile, mm"),
        "acquisition.queue_frames": tr("Frames that may wait"),
        "acquisition.producers": tr("GenTL producers"),
    }
    return FormPage(titles, tr("With cameras, the first two must be set."), columns=2)


def storage_page() -> FormPage:
    titles = {
        "storage.data_dir": tr("Data folder"),
        "recipe.folder": tr("Recipe folder"),
        "storage.keep_days": tr("Keep evidence for, days"),
        "storage.pictures_gb": tr("Room for overviews and crops, GB"),
        "storage.frames_gb": tr("Room for full frames, GB"),
        "storage.recent_frames": tr("Newest frames that are all kept"),
        "storage.pass_sample": tr("Of older passes, keep one in"),
        "storage.log_floor": tr("Record detections from score"),
        "alarms.low_disk_mb": tr("Alarm below this much free, MB"),
        "storage.min_free_mb": tr("Pass nothing below this much free, MB"),
    }
    hint = tr(
        "Another data folder holds from the next launch of Alusight. Records and engineers stay "
        "in the old one, unless you move it there first."
    )
    return FormPage(titles, hint)


def station_page() -> FormPage:
    return FormPage(
        {
            "recipe.name": tr("Recipe at launch"),
            "detector.device": tr("Device"),
            "alarms.repeat_profiles": tr("Alarm at the same defect on this many profiles"),
            "window.language": tr("Language at launch"),
            "window.full_screen": tr("Full screen at launch"),
            "window.idle_logout_min": tr("Log out after idle minutes"),
            "station.playback_rate": tr("Simulated or replayed frames a second"),
        }
    )


class ShiftsPage(ConfigPage):
    def __init__(self) -> None:
        super().__init__()
        self.shifts = Pairs(tr("Shifts"), tr("Name"), Field("", tr("Starts at, as in 06:00")))
        hint = tr(
            "Each shift lasts until the next starts. A profile keeps the shift that it began in."
        )
        self.setLayout(column((self.shifts, 1), label(hint, "caption", True)))
        self._loaded: Values = {}

    def load(self, values: Values) -> None:
        usual = {name: f"{start:%H:%M}" for name, start in ShiftConfig().starts.items()}
        self._loaded = values.get("shifts", {}).get("starts", usual)
        self.shifts.load_pairs(self._loaded)

    def applied(self, values: Values) -> Values:
        starts = self.shifts.pairs()
        return values if starts == self._loaded else values | {"shifts": {"starts": starts}}


class PlcPage(FormPage):
    def __init__(self, shell: Shell) -> None:
        super().__init__(
            {
                "plc.mode": tr("Mode"),
                "plc.host": tr("Address"),
                "plc.port": tr("Port"),
                "plc.allow": tr("Allowed addresses"),
                "plc.timeout_ms": tr("Heartbeat timeout, ms"),
                "plc.deadline_ms": tr("Deadline of a pass, ms"),
                "plc.queue": tr("Results that may wait"),
                "plc.shadow": tr("Shadow mode"),
                "plc.unit": tr("Unit of the I/O block"),
                "plc.pass_coil": tr("Pass coil"),
                "plc.reject_coil": tr("Reject coil"),
                "plc.health_coil": tr("Health coil"),
                "plc.shadow_coil": tr("Shadow coil"),
                "plc.delay_ms": tr("Delay of a pulse, ms"),
                "plc.pulse_ms": tr("Width of a pulse, ms"),
            }
        )
        self._runner = shell.runner
        self._rows: list[list[str]] = []
        self.registers = Table([tr("Address"), tr("Meaning"), tr("Value")])
        self.registers.verticalHeader().setDefaultSectionSize(24)
        self.body.addLayout(column(label(tr("Live"), "heading"), self.registers), 3)
        written = [tr("PLC's heartbeat"), tr("Control bits"), tr("Acknowledged result")]
        written += [tr("Requested recipe"), *_halves(tr("Part id")), *_halves(tr("Position, mm"))]
        read = [tr("Map version"), tr("Station's heartbeat"), tr("Status bits"), tr("Fault code")]
        read += [tr("Active recipe"), tr("Result number"), *_halves(tr("Part id")), tr("Verdict")]
        read += [tr("Defects"), tr("Worst class"), tr("Reason")]
        self._meanings = dict([*enumerate(written), *enumerate(read, STATION_START)])

    def refresh(self) -> None:
        runner, plc = self._runner, self._runner.started_with.plc
        station = runner.station if runner.phase is Phase.RUNNING else None
        meanings, flags = self._meanings, {CONTROL: Control, STATION_START + 2: Bits}
        if plc.mode == "coils":
            names = (tr("Pass coil"), tr("Reject coil"), tr("Health coil"), tr("Shadow coil"))
            meanings, flags = dict(zip(plc.coils, names, strict=False)), {}
        rows = []
        for address, value in (station.plc.registers() if station else {}).items():
            bits = [str(bit.name).lower() for bit in flags.get(address, ()) if value & bit]
            rows.append([str(address), meanings[address], " ".join([str(value), *bits])])
        rows = rows or [["", tr("No link is open"), ""]]
        if len(rows) != len(self._rows):
            self.registers.show_rows(rows)
        else:
            for place, cells in enumerate(rows):
                if cells != self._rows[place]:
                    self.registers.show_row(place, cells)
        self._rows = rows


def _halves(title: str) -> list[str]:
    return [tr("{what}, high").format(what=title), tr("{what}, low").format(what=title)]
