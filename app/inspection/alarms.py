"""What needs the operator. An alarm stays until it is both acknowledged and over."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import Enum, auto

from app.config import AlarmConfig
from app.inspection.defect import Defect, Outcome
from app.inspection.state import Result
from app.verdict import Verdict
from camera.faults import Fault, Reason

_SAME_PLACE_MM = 3.0
_COMPARED = 50


class Trouble(Enum):
    """What is alarming beside the reasons why a profile does not pass."""

    STOPPED = auto()
    REPEATED_DEFECT = auto()
    LOW_DISK = auto()
    SLOW_DEVICE = auto()


Cause = Reason | Trouble


@dataclass(frozen=True)
class Alarm:
    cause: Cause
    text: str
    at: datetime
    standing: bool = False
    """Whether the cause is still there."""
    acknowledged: bool = False
    profiles: int = 0
    """How many it has touched."""
    defect: Defect | None = None


class Alarms:
    """The station raises them; any thread may read `current` and acknowledge."""

    def __init__(self) -> None:
        self.config = AlarmConfig()
        self.on_new: Callable[[Alarm], None] = lambda alarm: None
        self.current: tuple[Alarm, ...] = ()
        """Those that wait for acknowledgement first, and the newest of them first."""
        self._alarms: dict[Cause, Alarm] = {}
        self._expected: set[Cause] = set()
        self._run: deque[Sequence[Defect]] = deque(maxlen=100)
        self._lock = threading.RLock()

    def watch(
        self, faults: Sequence[Fault], notices: Sequence[str], free_mb: float | None, settled: bool
    ) -> None:
        """Faults that a start or a change of recipe brings go by themselves once they are over."""
        texts: dict[Cause, str] = {}
        for fault in faults:
            texts[fault.reason] = "; ".join(filter(None, (texts.get(fault.reason), fault.text)))
        if notices:
            texts[Trouble.SLOW_DEVICE] = " ".join(notices)
        if free_mb is not None and free_mb < self.config.low_disk_mb:
            texts[Trouble.LOW_DISK] = f"the disk has under {self.config.low_disk_mb} MB free"
        self._stand(texts, settled)

    def count(self, result: Result) -> None:
        grade = result.grade
        if result.check_bar:
            if not result.proves_the_chain:
                self.add(Reason.CHECK_BAR, grade.reason, profiles=1)
            return
        if grade.verdict is Verdict.UNINSPECTED:
            self.add(grade.code, grade.reason, profiles=1)
            return
        counted = (Outcome.REJECT, Outcome.TOLERATED)
        self._run.append([d for d in result.defects if d.outcome in counted][:_COMPARED])
        needed = self.config.repeat_profiles
        if len(self._run) >= needed and (
            defect := next(_repeated(list(self._run)[-needed:]), None)
        ):
            self._run.clear()
            text = f"{defect.class_name} on {defect.face}, on {needed} profiles in a row"
            self.add(Trouble.REPEATED_DEFECT, text, needed, defect)

    def add(self, cause: Cause, text: str, profiles: int = 0, defect: Defect | None = None) -> None:
        """Something that happened once."""
        with self._lock:
            self._expected.discard(cause)
            if known := self._alarms.get(cause):
                news = known if known.standing else replace(known, text=text, defect=defect)
                self._alarms[cause] = replace(news, profiles=known.profiles + profiles)
            else:
                self._raise(Alarm(cause, text, datetime.now(UTC), False, False, profiles, defect))
            self._publish()

    def acknowledge(self, cause: Cause) -> None:
        with self._lock:
            if cause in self._alarms:
                self._alarms[cause] = replace(self._alarms[cause], acknowledged=True)
                self._publish()

    def _stand(self, texts: Mapping[Cause, str], settled: bool) -> None:
        with self._lock:
            for cause, alarm in list(self._alarms.items()):
                if alarm.standing and cause not in texts:
                    over = alarm.acknowledged or cause in self._expected
                    self._alarms[cause] = replace(alarm, standing=False, acknowledged=over)
                    self._expected.discard(cause)
            for cause, text in texts.items():
                if known := self._alarms.get(cause):
                    self._alarms[cause] = replace(known, text=text, standing=True)
                    continue
                if not settled or cause is Reason.RECIPE:
                    self._expected.add(cause)
                self._raise(Alarm(cause, text, datetime.now(UTC), standing=True))
            self._publish()

    def _raise(self, alarm: Alarm) -> None:
        self._alarms[alarm.cause] = alarm
        if isinstance(alarm.cause, Trouble) or not alarm.standing:
            logging.getLogger(__name__).info("Alarm: %s", alarm.text)
        self.on_new(alarm)

    def _publish(self) -> None:
        alarms = self._alarms.items()
        self._alarms = {cause: a for cause, a in alarms if a.standing or not a.acknowledged}
        newest_first = list(self._alarms.values())[::-1]
        self.current = tuple(sorted(newest_first, key=lambda alarm: alarm.acknowledged))


def _repeated(profiles: Sequence[Sequence[Defect]]) -> Iterator[Defect]:
    """The last profile's defects that each of the others has too.

    Tolerated specks are on many a good profile, so those must also keep their place across it.
    """

    def same(a: Defect, b: Defect) -> bool:
        apart_mm = max(a.across_mm[0], b.across_mm[0]) - min(a.across_mm[1], b.across_mm[1])
        placed = a.outcome is b.outcome is Outcome.REJECT or apart_mm <= _SAME_PLACE_MM
        return placed and (a.class_name, a.face) == (b.class_name, b.face)

    *earlier, last = profiles
    return (a for a in last if all(any(same(a, b) for b in defects) for defects in earlier))
