"""Whether one camera's frames cover a profile from end to end."""

import math

from camera.faults import Fault, Reason
from camera.frame import End

_ROUNDING_MM = 1e-6


class Coverage:
    def __init__(self, jitter_mm: float) -> None:
        """Frames must overlap by `jitter_mm`, since their positions may be off by that much."""
        self._jitter_mm = jitter_mm
        self._from_mm, self._to_mm = math.inf, -math.inf
        self._first_gap: tuple[float, float] | None = None

    def add(self, from_mm: float, to_mm: float) -> None:
        if self._from_mm == math.inf:
            self._from_mm = from_mm
        elif from_mm > self._to_mm - self._jitter_mm + _ROUNDING_MM:
            self._first_gap = self._first_gap or (self._to_mm, from_mm)
        self._to_mm = max(self._to_mm, to_mm)

    def gap(self, end: End) -> Fault | None:
        if self._from_mm == math.inf:
            return Fault(Reason.GAP, "no frame shows the profile; check the camera's trigger")
        if self._first_gap:
            last_mm, next_mm = self._first_gap
            what = (
                f"a gap of {next_mm - last_mm:.0f} mm"
                if next_mm > last_mm
                else "too little overlap"
            )
            return Fault(
                Reason.GAP,
                f"the frames leave {what} at {last_mm:.0f} mm; "
                "the line is too fast for the frame rate, or a trigger was missed",
            )
        if self._from_mm > _ROUNDING_MM - end.margin_mm:
            return Fault(Reason.GAP, "the frames leave a gap at the leading end")
        if self._to_mm < end.length_mm + end.margin_mm - _ROUNDING_MM:
            return Fault(Reason.GAP, "the frames leave a gap at the trailing end")
        return None
