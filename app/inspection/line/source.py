"""Cameras and a PLC as a source of profiles."""

import queue
import time
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from functools import partial

from app.config import Config
from app.errors import ConfigError
from app.inspection.line.ends import MetalEnds
from app.inspection.line.feed import QUEUE_FULL, Failed, Feed, Opened, Report
from app.inspection.line.tracker import Input, Orders, Tracker
from app.inspection.line.view import upright
from app.inspection.recipes import sketch
from app.inspection.recipes.recipe import Recipe
from camera.exposure import Camera
from camera.faults import Fault, SettingError
from camera.frame import Event, Layout, Status
from camera.images import Image
from camera.settings import CameraSettings

_STATUS_S = 0.05
_PREVIEW_S = 0.5
_MOST_INPUTS = 200_000

CameraOpener = Callable[[str, CameraSettings], Camera]


def orders_for(config: Config, recipe: Recipe) -> Orders:
    """Raises `ConfigError` if the recipe does not suit these cameras."""
    if unknown := sorted(recipe.spec.named_faces - set(config.cameras)):
        raise ConfigError(
            f"the recipe {recipe.name} names the face {unknown[0]}, "
            f"but the cameras are {', '.join(config.cameras)}"
        )
    for face, base in config.cameras.items():
        own = recipe.face(face).camera
        unset = [key for key in own.model_fields_set if getattr(base, key) is None]
        if unset := sorted(unset) + [name for name in own.features if name not in base.features]:
            raise ConfigError(
                f"the recipe {recipe.name} sets {unset[0]}, so cameras.{face} must set it too; "
                "otherwise the camera would keep this value under the next recipe"
            )
    return Orders(
        recipe.key,
        {face: base.changed_by(recipe.face(face).camera) for face, base in config.cameras.items()},
        {
            face: sketch.unpacked(taught.belt)
            for face, taught in recipe.taught.items()
            if taught.belt
        },
    )


class Line:
    """Camera threads and the PLC's thread `post` to it; one other thread reads its `events`."""

    def __init__(self, config: Config, kind: str) -> None:
        self._config = config
        self._inputs: queue.SimpleQueue[Input] = queue.SimpleQueue()
        self._flooded = False
        self._feeds: dict[str, Feed] = {}
        self._preview_at: dict[str, float] = {}
        self._tracker = Tracker(
            config.line, config.cameras, f"{datetime.now().astimezone():%y%m%d-%H%M%S}"
        )
        places = {"serial", "travel", "offset_mm", "latency_ms"}
        self.layout = Layout(
            kind,
            {face: camera.mm_per_px for face, camera in config.cameras.items()},
            live=True,
            measured=config.line.position == "plc",
            jitter_mm=config.line.jitter_mm,
            calibration={
                "cameras": {
                    face: c.model_dump(include=places) for face, c in config.cameras.items()
                },
                "line": config.line.model_dump(exclude_none=True),
            },
        )

    def open(self, open_camera: CameraOpener, recipe: Recipe) -> None:
        """An absent camera is a fault until it comes. One that refuses a value is an error."""
        orders = orders_for(self._config, recipe)
        self._inputs.put(orders)
        for face, camera in self._config.cameras.items():
            self._feeds[face] = Feed(
                partial(open_camera, face),
                orders.settings[face],
                partial(self._post_report, face),
                camera.latency_ms / 1000,
                self._config.acquisition.queue_frames,
            )
        for face, feed in self._feeds.items():
            if isinstance(error := feed.first_error(), SettingError):
                raise ConfigError(f"cameras.{face}: {error}")

    def use(self, recipe: Recipe) -> None:
        orders = orders_for(self._config, recipe)
        self._inputs.put(orders)
        for face, feed in self._feeds.items():
            feed.settings = orders.settings[face]

    def learn_belt(self) -> None:
        """Takes the first frame for the empty belt, if profiles are found by their metal."""
        if isinstance(self._tracker.ends, MetalEnds):
            self._tracker.ends.learning = True

    @property
    def belts(self) -> Mapping[str, sketch.Sketch]:
        ends = self._tracker.ends
        if isinstance(ends, MetalEnds) and ends.belt is not None:
            return {self._tracker.leader.name: ends.belt}
        return {}

    def post(self, item: Input) -> None:
        if self._inputs.qsize() < _MOST_INPUTS // (1 + self._flooded):
            self._flooded = False
            self._inputs.put(item)
        elif not self._flooded:  # the station has hung for many minutes
            self._flooded = True
            self._inputs.put(QUEUE_FULL)

    def events(self) -> Iterator[Event]:
        status_at = 0.0
        reported: tuple[Fault, ...] | None = None
        while True:
            try:
                item = self._inputs.get(timeout=_STATUS_S)
            except queue.Empty:
                pass
            else:
                yield from self._tracker.handle(item)
            now, faults = time.monotonic(), self._faults()
            if now >= status_at or faults != reported:
                status_at, reported = now + _STATUS_S, faults
                health = {face: feed.health for face, feed in self._feeds.items()}
                yield Status(health, faults, dict(self._previews(now)))

    def close(self) -> None:
        for feed in self._feeds.values():
            feed.stop()
        for feed in self._feeds.values():
            feed.close()

    def _post_report(self, face: str, report: Report) -> None:
        if isinstance(report, Opened | Failed):  # rare, and the tracker cannot do without them
            self._inputs.put((face, report))
        else:
            self.post((face, report))

    def _previews(self, now: float) -> Iterator[tuple[str, Image]]:
        for face, feed in self._feeds.items():
            if self._tracker.needs(self._tracker.views[face]):
                self._preview_at[face] = now + _PREVIEW_S
            elif now >= self._preview_at.get(face, 0) and (raw := feed.newest):
                self._preview_at[face], feed.newest = now + _PREVIEW_S, None
                yield face, upright(raw, self._config.cameras[face].travel)

    def _faults(self) -> tuple[Fault, ...]:
        overrun = any(feed.overrun for feed in self._feeds.values())
        return (*self._tracker.faults, *[QUEUE_FULL] * overrun)
