"""The checks. They change no setting and no record, and leave a running station's cameras alone."""

import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from app.config import Config
from app.doctor.finding import Finding
from app.doctor.pace import check_pace
from app.errors import EXPECTED, FolderInUseError, PlcError
from app.inspection.detector_process import DetectorInfo
from app.inspection.line.camera_process import CameraProcess, discover
from app.inspection.line.source import orders_for
from app.inspection.recipes.book import RecipeBook
from app.inspection.recipes.recipe import Recipe
from app.inspection.setup import Setup
from app.inspection.supply import Supply
from app.store.copying import check_database
from app.store.database import FILE_NAME
from app.store.owning import owning
from app.store.schema import VERSIONS, version_of
from models import Detector, load_detector
from models.inference.loading import use_gpu


@dataclass
class Doctor:
    config: Config
    speed_mm_s: float | None = None
    _running: bool = False
    _recipe: Recipe = field(default_factory=Recipe)
    _detector: Detector | None = None
    _frames_wh: dict[str, tuple[int, int]] = field(default_factory=dict)

    def findings(self) -> Iterator[Finding]:
        """A check that raises has found a fault, for which its fix stands here."""
        checks = (
            (
                "disk",
                self._disk,
                "Choose a storage.data_dir on a local disk that you may write to.",
            ),
            ("database", self._database, "docs/reliability.md says how to restore a backup."),
            ("gpu", self._gpu, 'Install the NVIDIA driver, or set detector.device = "auto".'),
            ("recipe", self._read_recipe, "Mend the file, or choose another with recipe.name."),
            ("model", self._model, "Swap in a working model under Settings, Models."),
            (
                "producers",
                self._cameras,
                "Install the camera maker's GenTL driver, and log in again.",
            ),
            ("plc", self._plc, "Check plc.host, plc.port and the cable; docs/plc.md has more."),
            ("speed", self._pace, "Swap in a working model under Settings, Models."),
        )
        for name, check, fix in checks:
            try:
                yield from check()
            except EXPECTED as error:
                yield Finding(name, "fault", str(error), fix)

    def _disk(self) -> Iterator[Finding]:
        storage = self.config.storage
        folder = next(
            each for each in (storage.data_dir, *storage.data_dir.parents) if each.exists()
        )
        tempfile.TemporaryFile(dir=folder).close()
        free_mb = shutil.disk_usage(folder).free / 1e6
        text = f"{free_mb / 1000:.1f} GB free for {storage.data_dir}"
        fix = "Free some room, or lower storage.frames_gb and storage.pictures_gb."
        if free_mb < storage.min_free_mb:
            yield Finding("disk", "fault", f"{text}, so nothing passes", fix)
        elif free_mb < self.config.alarms.low_disk_mb:
            yield Finding("disk", "warning", text, fix)
        else:
            yield Finding("disk", "ok", text)

    def _database(self) -> Iterator[Finding]:
        file = self.config.storage.data_dir / FILE_NAME
        if not file.exists():
            yield Finding("database", "ok", "there is none yet; the first run makes it")
            return
        self._running = is_owned(file.parent)
        check_database(file, thorough=True)
        version = version_of(file)
        text = f"sound, {file.stat().st_size / 1e6:.0f} MB, schema {version}"
        text += "; the next start migrates it" * (version != VERSIONS[-1])
        yield Finding("database", "ok", text + "; a station is running" * self._running)

    def _gpu(self) -> Iterator[Finding]:
        notices: list[str] = []
        if use_gpu(self.config.detector.device, notices):
            import torch

            yield Finding("gpu", "ok", f"{torch.cuda.get_device_name()}, CUDA {torch.version.cuda}")
        elif notices:
            yield Finding("gpu", "warning", *notices[0].split(". ", 1))
        else:
            yield Finding("gpu", "ok", "no NVIDIA card is in use, so the CPU does the work")

    def _read_recipe(self) -> Iterator[Finding]:
        book, problems = RecipeBook(self.config.recipe_folder), list[str]()
        self._recipe, count = book.named(self.config.recipe.name), len(book.readable(problems))
        for problem in problems:
            yield Finding("recipe", "warning", problem, "Mend the file; it cannot be chosen.")
        yield Finding("recipe", "ok", f"{self._recipe.name or 'none'} at launch, of {count}")

    def _model(self) -> Iterator[Finding]:
        config, recipe = self.config, self._recipe
        model = recipe.spec.model or config.detector.model
        self._detector = detector = load_detector(model, config.detector.device)
        setup = Setup(recipe, DetectorInfo.of(detector, None), Supply(config).source.layout)
        yield Finding("model", "ok", f"{detector.model} on {detector.device}")
        if model is None and config.source == "camera":
            text = "the starter model has not seen your product"
            yield Finding("model", "warning", text, "Train your own; see docs/training.md.")
        if setup.untaught:
            yield Finding(
                "recipe", "fault", setup.untaught.text, "Teach it under Settings, Recipes."
            )

    def _cameras(self) -> Iterator[Finding]:
        config, needed = self.config, self.config.source == "camera"
        try:
            found, problems = discover(config.acquisition.producers)
        except EXPECTED as error:
            if needed:
                raise
            yield Finding("producers", "ok", f"none is needed yet ({error})")
            found, problems = [], []
        else:
            for problem in problems:
                yield Finding("producers", "warning", problem, "Reinstall that driver, 64-bit.")
            serials = ", ".join(camera.serial for camera in found)
            yield Finding("producers", "ok", f"cameras in sight: {serials or 'none'}")
        if not needed:
            yield Finding("cameras", "ok", f"none is in use; the source is {config.source}")
        elif self._running:
            yield Finding("cameras", "ok", "not tried, since the running station has them")
        else:
            yield from map(self._camera, config.cameras)

    def _camera(self, face: str) -> Finding:
        config, camera = self.config, self.config.cameras[face]
        try:
            settings = orders_for(config, self._recipe).settings[face]
            producers, timeout_s = config.acquisition.producers, config.acquisition.timeout_s
            with closing(CameraProcess(producers, camera.serial, settings, timeout_s)) as process:
                told = process.read_back
                self._frames_wh[face] = wh = int(told["Width"]), int(told["Height"])
                if settings.self_timed and not ((seen := process.grab(timeout_s)) and seen.raw):
                    fix = "Check the cable, the firewall and the packet size."
                    return Finding("cameras", "fault", f"{face} delivers no whole frame", fix)
        except EXPECTED as error:
            fix = f"Check its power and cable, close other programs, and check [cameras.{face}]."
            return Finding("cameras", "fault", f"{face}: {error}", fix)
        return Finding("cameras", "ok", f"{face}: {wh[0]} × {wh[1]} {told['PixelFormat']}")

    def _plc(self) -> Iterator[Finding]:
        plc = self.config.plc
        if plc.mode == "off":
            fix = 'Set plc.mode to "server" or "coils".' * (self.config.source == "camera")
            yield Finding("plc", "warning" if fix else "ok", "off, so no reject is signalled", fix)
        elif self._running:
            yield Finding("plc", "ok", "not tried, since the running station has the link")
        elif plc.mode == "coils":
            try:
                socket.create_connection((plc.host, plc.port), timeout=2).close()
            except OSError as error:
                raise PlcError(f"{plc.host}:{plc.port} does not answer: {error}") from error
            yield Finding("plc", "ok", f"the I/O block at {plc.host}:{plc.port} answers")
        else:
            from app.plc.server import why_not_listening

            if cause := why_not_listening(plc):
                raise PlcError(f"cannot listen on {plc.host}:{plc.port}: {cause}")
            local = all(network.is_loopback for network in plc.allow)
            if local and self.config.source == "camera":
                fix = "Set plc.host to this PC's address, and add the PLC's to plc.allow."
                yield Finding("plc", "warning", "only this PC itself may connect", fix)
            else:
                yield Finding("plc", "ok", f"{plc.host}:{plc.port} is free")

    def _pace(self) -> Iterator[Finding]:
        if self._detector and self._running:
            fix = "Stop the station, and run this again."
            yield Finding(
                "speed", "warning", "not measured, since that would slow the station", fix
            )
        elif self._detector:
            yield check_pace(
                self.config, self._recipe, self._detector, self._frames_wh, self.speed_mm_s
            )


def is_owned(data_dir: Path) -> bool:
    try:
        with owning(data_dir):
            return False
    except FolderInUseError:
        return True
