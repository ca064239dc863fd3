"""Tells a sensor that dropped out in mid-bar from the gap between two bars.

It follows the sensor itself, so it does not matter what became of the part before the gap.
"""

import math
from collections import deque

from app.config import LineConfig
from app.inspection.line.passage import Passage
from app.inspection.line.track import Track
from camera.faults import Fault, Reason

_TOO_CLOSE = Fault(
    Reason.LENGTH, "the sensor was clear for less than line.min_gap_mm; it may have dropped out"
)
_UNPLACED_KEPT = 1024


class Dropouts:
    def __init__(self, line: LineConfig, track: Track) -> None:
        self._line, self._track = line, track
        self._unplaced: deque[tuple[float, Passage | None]] = deque(maxlen=_UNPLACED_KEPT)
        self._last: Passage | None = None
        self.lose_track()

    def lose_track(self) -> None:
        """The gap counts from the next place at which the sensor is known to be clear."""
        self._last_from_mm = self._clear_from_mm = math.nan

    def on_start(self, at: float, passage: Passage) -> None:
        self._unplaced.append((at, passage))

    def on_clear(self, at: float) -> None:
        """For every report that no bar is at the sensor."""
        if not self._unplaced or self._unplaced[-1][1]:
            self._unplaced.append((at, None))

    def check(self) -> None:
        """Faults the parts on both sides of a short gap, once the belt's positions are known."""
        while self._unplaced and (mm := self._track.at(self._unplaced[0][0])) is not None:
            if passage := self._unplaced.popleft()[1]:
                wide = abs(mm - self._clear_from_mm) >= self._line.min_gap_mm
                # A bar that backed out starts again where it did before, and is seen whole.
                again = abs(mm - self._last_from_mm) <= self._line.margin_mm
                if self._last and not wide and not again:
                    self._last.note(_TOO_CLOSE)
                    passage.note(_TOO_CLOSE)
                self._last, self._last_from_mm, self._clear_from_mm = passage, mm, math.nan
            elif math.isnan(self._clear_from_mm):
                self._clear_from_mm = mm
