"""Which shift a moment belongs to. Shifts follow the local clock, whatever its offset."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import pairwise

from app.errors import ConfigError


@dataclass(frozen=True)
class Shift:
    name: str
    since: datetime
    until: datetime


def shift_at(starts: Mapping[str, time], moment: datetime) -> Shift:
    today = moment.astimezone().date()
    changes = sorted(
        (datetime.combine(today + timedelta(days), start).astimezone(), name)
        for days in (-2, -1, 0, 1, 2)
        for name, start in starts.items()
    )
    return next(
        Shift(name, since, until)
        for (since, name), (until, _) in pairwise(changes)
        if since <= moment < until
    )


def latest_shift(starts: Mapping[str, time], moment: datetime, name: str | None) -> Shift:
    """The one running at `moment` or, if that has another name, the last one of this name."""
    shift = shift_at(starts, moment)
    if name is not None and name not in starts:
        raise ConfigError(f"there is no shift {name} (found: {', '.join(starts)})")
    while name not in (None, shift.name):
        shift = shift_at(starts, shift.since - timedelta(seconds=1))
    return shift
