"""Where the belt was at a given time, in millimetres of travel."""

import itertools
import math
from collections import deque
from typing import Protocol

_SAMPLES_KEPT = 4096
_FASTEST_MM_S, _JUMP_MM = 10_000, 100
_SAME_TRIGGER_S, _SKEW_S = 0.1, 0.03
_UNEVEN = 2


class Track(Protocol):
    def at(self, time: float) -> float | None:
        """None if it is not known yet, and NaN if it never will be."""

    def reached(self, time: float) -> float:
        """The position at `time` or, if that is not known yet, the last one that is."""


class SpeedTrack:
    def __init__(self, speed_mm_s: float) -> None:
        self._speed_mm_s = speed_mm_s

    def at(self, time: float) -> float:
        return self._speed_mm_s * time

    reached = at


class SampledTrack:
    """Straight lines between the positions that were reported."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, float]] = deque(maxlen=_SAMPLES_KEPT)

    def add(self, time: float, mm: float) -> None:
        self._samples.append((max(time, self._samples[-1][0]) if self._samples else time, mm))

    def clear(self) -> None:
        self._samples.clear()

    def jumps_to(self, time: float, mm: float) -> bool:
        """Whether no conveyor could get there by then. A counter that is reset does this."""
        if not self._samples:
            return False
        last_time, last_mm = self._samples[-1]
        return abs(mm - last_mm) > _JUMP_MM + _FASTEST_MM_S * (time - last_time)

    def at(self, time: float) -> float | None:
        if not self._samples or time > self._samples[-1][0]:
            return None
        if time == self._samples[-1][0]:
            return self._samples[-1][1]
        for (t1, mm1), (t0, mm0) in itertools.pairwise(reversed(self._samples)):
            if t0 <= time:
                return mm0 + (mm1 - mm0) * (time - t0) / (t1 - t0)
        return math.nan

    def reached(self, time: float) -> float:
        if not self._samples:
            return -math.inf
        mm = self.at(time)
        return self._samples[-1][1] if mm is None else -math.inf if math.isnan(mm) else mm


class AdvanceTrack(SampledTrack):
    """One camera's frames, a fixed advance apart.

    With `counted`, the times asked about are those of another camera's frames on the same
    trigger, which may stop between profiles.
    """

    def __init__(self, advance_mm: float, counted: bool) -> None:
        super().__init__()
        self._advance_mm, self._counted = advance_mm, counted
        self._frames, self.quiet_at = 0, -math.inf

    def count(self, time: float, lost: int) -> float:
        self._frames += 1 + lost
        self.add(time, self._frames * self._advance_mm)
        return self._samples[-1][1]

    def at(self, time: float) -> float | None:
        mm = super().at(time)
        if not self._counted:
            return math.nan if mm is not None and self._uneven(time) else mm
        if mm is None and self._samples and self.quiet_at > time + _SKEW_S:
            last_time, last_mm = self._samples[-1]
            return last_mm if time - last_time < _SAME_TRIGGER_S else None
        return self._samples[0][1] if mm is not None and math.isnan(mm) else mm

    def _uneven(self, time: float) -> bool:
        """Between two frames the belt is taken to move evenly, which it does not if it stops."""
        times = [t for t, _ in itertools.islice(reversed(self._samples), 64)]
        for later, earlier, before in zip(times, times[1:], times[2:], strict=False):
            if earlier < time < later:
                return later - earlier > _UNEVEN * (earlier - before)
        return time not in times
