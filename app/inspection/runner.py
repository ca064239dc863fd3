"""Starts and stops a station in a thread of its own, for a window that outlives it."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path

from app.config import Config
from app.config_file import ConfigFile
from app.errors import EXPECTED, ConfigError
from app.inspection.alarms import Trouble
from app.inspection.controls import Controls
from app.inspection.detector_process import DetectorProcess, Loader
from app.inspection.recipes.recipe import Recipe
from app.inspection.state import State
from app.inspection.station import Station
from app.inspection.wiring import open_station
from app.verdict import Verdict
from models import load_detector

HUNG_S = 5.0


class Phase(Enum):
    STOPPED = auto()
    STARTING = auto()
    RUNNING = auto()
    STOPPING = auto()
    LENT = auto()
    """Stopped, with the cameras in use for a preview or for teaching."""


class Runner:
    """Any thread may use it. Only `choose`, `renew` and `close` wait for anything."""

    def __init__(
        self,
        file: ConfigFile,
        commissioning: bool = False,
        profiles: int | None = None,
        load: Loader = load_detector,
    ) -> None:
        self.file, self.load, self._commissioning, self._profiles = (
            file,
            load,
            commissioning,
            profiles,
        )
        self.config = file.load()
        """As it was last saved. A running station keeps the one that it started with."""
        self.started_with = self.config
        self.data_dir, self.recipe_name = self.config.storage.data_dir, self.config.recipe.name
        self.controls = Controls(self.config)
        self.phase = Phase.STOPPED
        self.station: Station | None = None
        self.error: Exception | None = None
        """Why it last stopped, if nobody asked it to."""
        self.ran_out = False
        """Whether it last stopped because its source had ended."""
        self.counts: Counter[Verdict] = Counter()
        self.unrecorded = 0
        self._changed, self._commanding = threading.Condition(), threading.Lock()
        self._again = False

    @property
    def state(self) -> State | None:
        """The last station's, until the next one is open."""
        return self.station.state if self.station else None

    @property
    def hung(self) -> bool:
        """Whether the inspection loop has stood still, so that its state is not to be trusted."""
        station = self.station if self.phase is Phase.RUNNING else None
        return station is not None and time.monotonic() - station.beat_at > HUNG_S

    def configure(self, config: Config) -> None:
        """The data folder stays, since the window has it open."""
        storage = config.storage.model_copy(update={"data_dir": self.data_dir})
        self.config = config.model_copy(update={"storage": storage})
        self.controls.configure(self.config)

    def start(self) -> None:
        """With the configuration as its file has it now."""
        with self._changed:
            if self.phase is Phase.STOPPED:
                self.phase, self.station = Phase.STARTING, None
                self.error, self.ran_out = None, False
                threading.Thread(target=self._run, name="station").start()

    def stop(self, and_start: bool = False) -> None:
        with self._changed:
            self._again = and_start
            if self.phase is Phase.RUNNING and self.station:
                self.station.stop()
            if self.phase in (Phase.STARTING, Phase.RUNNING):
                self.phase = Phase.STOPPING
            elif and_start:
                self.start()

    def close(self) -> None:
        self.stop()
        self._wait(lambda: self.phase is not Phase.STOPPING)

    def choose(self, name: str | None) -> None:
        with self._commanding:
            station, self.recipe_name = self._running(), name
            if station:
                station.changeover.choose(name)

    def renew(self, recipe: Recipe, detector: DetectorProcess | None = None) -> None:
        """Tells a running station of a recipe that was saved. `detector` is taken over."""
        with self._commanding:
            if station := self._running():
                if detector and recipe.name is None:
                    station.changeover.default_model = detector.model
                station.changeover.renew(recipe, detector)
            elif detector:
                detector.close()

    def model_for(self, recipe: Recipe) -> Path | None:
        return recipe.spec.model or self.config.detector.model

    @contextmanager
    def lending(self) -> Iterator[None]:
        """Keeps the station stopped while somebody else has its cameras."""
        with self._changed:
            if self.phase is not Phase.STOPPED:
                raise ConfigError("the cameras are in use; stop the station or the preview first")
            self.phase = Phase.LENT
        try:
            yield
        finally:
            self.phase = Phase.STOPPED

    def _running(self) -> Station | None:
        self._wait(lambda: self.phase not in (Phase.STARTING, Phase.STOPPING))
        return self.station if self.phase is Phase.RUNNING else None

    def _wait(self, condition: Callable[[], bool]) -> None:
        with self._changed:
            self._changed.wait_for(condition)

    def _run(self) -> None:
        try:
            self._inspect()
        except Exception as error:
            if not isinstance(error, EXPECTED):
                logging.getLogger(__name__).exception("The station failed.")
            self.error = error
            self.controls.alarms.add(Trouble.STOPPED, str(error) or repr(error))
        finally:
            with self._changed:
                if state := self.state:
                    self.counts += state.counts
                    self.unrecorded += state.unrecorded
                self.ran_out = self.phase is Phase.RUNNING and self.error is None
                self.phase = Phase.STOPPED
                if self._again:
                    self._again = False
                    self.start()
                self._changed.notify_all()

    def _inspect(self) -> None:
        self.configure(self.file.load())
        self.started_with = self.config
        recipe = self.config.recipe.model_copy(update={"name": self.recipe_name})
        config = self.config.model_copy(update={"recipe": recipe})
        with open_station(config, self._commissioning, self.load, self.controls) as station:
            with self._changed:
                if self.phase is Phase.STOPPING:
                    return
                self.phase, self.station = Phase.RUNNING, station
                self._changed.notify_all()

            def follow_plc(*_: object) -> None:
                """The recipe that it asks for stays, also when it asks no more."""
                if station.plc.requested_recipe:
                    self.recipe_name = station.state.setup.recipe.name

            station.run(self._profiles, config.station.playback_rate, follow_plc, follow_plc)
