"""What an operator sets while the station runs."""

from dataclasses import dataclass
from datetime import UTC, datetime

from app.config import Config
from app.inspection.alarms import Alarms
from app.shifts import Shift, shift_at


@dataclass(frozen=True)
class Job:
    lot: str | None = None
    die: str | None = None
    order: str | None = None


@dataclass(frozen=True)
class Tags(Job):
    """What a profile is recorded under. They are fixed when it starts."""

    shift: str | None = None
    check_bar: bool = False


class Controls:
    """Any thread may set them, and they outlast a stop."""

    def __init__(self, config: Config) -> None:
        self.job = Job()
        self.check_bar = False
        """Whether the next profile is the check bar."""
        self.alarms = Alarms()
        self.configure(config)

    def configure(self, config: Config) -> None:
        self._shifts, self.alarms.config = config.shifts.starts, config.alarms

    def shift(self, moment: datetime | None = None) -> Shift:
        return shift_at(self._shifts, moment or datetime.now(UTC))

    def take_tags(self) -> Tags:
        """For the profile that starts now."""
        if check_bar := self.check_bar:
            self.check_bar = False
        return Tags(**vars(self.job), shift=self.shift().name, check_bar=check_bar)
