"""One camera's pictures while the station is stopped, for setting it up."""

import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing
from pathlib import Path

from app.config import CameraConfig
from app.errors import EXPECTED
from app.inspection.line.camera_process import CameraProcess
from app.inspection.line.view import upright
from camera.images import Image

_PERIOD_S = 0.15
_GRAB_S, _HUNG_S = 0.1, 5.0


class Preview:
    """It runs in a thread of its own until `stop`, or until it has an `error`."""

    def __init__(
        self, producers: Sequence[Path], camera: CameraConfig, loan: AbstractContextManager[None]
    ) -> None:
        self.image: Image | None = None
        self.features: list[tuple[str, str, str]] = []
        self.error: str | None = None
        self._stopping = threading.Event()
        arguments = (producers, camera, loan)
        self._thread = threading.Thread(target=self._run, args=arguments, name="preview")
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()

    def close(self) -> None:
        self.stop()
        self._thread.join()

    def _run(
        self, producers: Sequence[Path], camera: CameraConfig, loan: AbstractContextManager[None]
    ) -> None:
        if not camera.self_timed:  # a line that stands still gives no triggers
            camera = camera.model_copy(update={"trigger": "free_run"})
        try:
            with loan, closing(CameraProcess(producers, camera.serial, camera, _HUNG_S)) as process:
                self.features = process.features()
                shown_at = 0.0
                while not self._stopping.is_set():
                    exposure = process.grab(_GRAB_S)
                    if exposure and exposure.raw and exposure.at >= shown_at + _PERIOD_S:
                        self.image, shown_at = upright(exposure.raw, camera.travel), exposure.at
        except EXPECTED as error:
            self.error = str(error)
