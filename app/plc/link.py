"""What the station tells the line, whichever way it is wired."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from app.config import PlcConfig
from app.verdict import Grade, Verdict
from camera.faults import Fault, Reason

SignalEvent = Literal["shown", "acknowledged", "pulsed", "failed"]


@dataclass(frozen=True)
class Notice:
    """A profile's result on its way to the line."""

    record_id: int | None
    part_id: int
    grade: Grade
    ended_at: float = 0
    """By `time.monotonic`."""

    def no_pass(self, code: Reason) -> "Notice":
        """The same, unless it is a pass."""
        if self.grade.verdict is not Verdict.PASS:
            return self
        return replace(self, grade=replace(self.grade, verdict=Verdict.UNINSPECTED, code=code))


@dataclass(frozen=True)
class Signal:
    profile_id: int
    at: datetime
    event: SignalEvent
    number: int | None
    verdict: Verdict
    code: int


@dataclass(frozen=True)
class Backlog:
    last_number: int = 0
    unacknowledged: Sequence[Notice] = ()


@dataclass(frozen=True)
class Condition:
    online: bool = False
    busy: bool = False
    recipe: int = 0
    faults: tuple[Fault, ...] = ()


class Link:
    """No wiring at all, and the base of the two kinds. The inspection loop calls every method."""

    description = "off"

    def __init__(self, config: PlcConfig, may_pass: bool = True) -> None:
        """Without `may_pass`, as for frames that no camera took, no pass reaches the line."""
        self._config, self._may_pass = config, may_pass
        self._signals: deque[Signal] = deque()

    @property
    def shadow(self) -> bool:
        return self._config.shadow

    @property
    def faults(self) -> Sequence[Fault]:
        """Why a result might not reach the line."""
        return ()

    @property
    def requested_recipe(self) -> int:
        return 0

    @property
    def catching_up(self) -> bool:
        """Whether a source that can wait should do so."""
        return False

    def registers(self) -> dict[int, int]:
        """By address, for people to watch. Any thread may ask, and the line notices nothing."""
        return {}

    def part_id(self, latched: int | None) -> int | None:
        """The id under which a profile that starts now will be signalled, if ids are in use."""
        return None

    def claim(self, part_id: int | None) -> Fault | None:
        """Announces that a result for this id is to come."""
        return None

    def beat(self, condition: Condition) -> None:
        pass

    def send(self, notice: Notice) -> None:
        self._enqueue(notice if self._may_pass else notice.no_pass(Reason.SIMULATED))

    def delivering(self, since: float) -> bool:
        """Whether it is worth staying open, though the source ended at `since`."""
        return False

    def take_signals(self) -> list[Signal]:
        """What has happened since the last call, to be recorded."""
        return [self._signals.popleft() for _ in range(len(self._signals))]

    def close(self) -> None:
        pass

    def _enqueue(self, notice: Notice) -> None:
        pass

    def _note(self, notice: Notice, event: SignalEvent, number: int | None = None) -> None:
        if notice.record_id is not None:
            grade, now = notice.grade, datetime.now(UTC)
            self._signals.append(
                Signal(notice.record_id, now, event, number, grade.verdict, int(grade.code))
            )
