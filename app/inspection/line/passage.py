"""One profile on its way past the cameras."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from app.inspection.line.ends import Edge, Ends
from app.inspection.line.view import Sighting, View
from camera.faults import Fault, Reason
from camera.frame import End, Frame

_UNPLACED = Fault(Reason.POSITION, "the belt's position at one of the profile's ends is not known")
_NO_LENGTH = Fault(
    Reason.POSITION, "the profile has no length; the line reversed, or its position stands still"
)
_DISAGREE = Fault(
    Reason.POSITION, "the cameras disagree on the profile's length; one missed triggers"
)


@dataclass
class Leg:
    """The profile as one camera's track has it."""

    start_mm: float | None = None
    end_mm: float | None = None
    reached_mm: float = -math.inf
    done: bool = False


class Passage:
    def __init__(self, number: int, start: Edge, ends: Ends, views: Iterable[View]) -> None:
        self.number, self._start, self._ends = number, start, ends
        self.stop: Edge | None = None
        self.given_up = False
        self.legs = {view: Leg() for view in views}
        self._faults: dict[Reason, Fault] = {}
        self._at = start.at

    @property
    def done(self) -> bool:
        return self.stop is not None and all(leg.done for leg in self.legs.values())

    def note(self, fault: Fault | None) -> None:
        if fault:
            self._faults.setdefault(fault.reason, fault)

    def give_up(self, fault: Fault, view: View | None = None) -> None:
        """Expects no more frames from `view` or, without one, anything more at all."""
        legs = [self.legs[view]] if view else self.legs.values()
        if view is None:
            self.given_up = True
            self.stop = self.stop or self._ends.horizon or self._start
        for leg in legs:
            if not leg.done:
                leg.done = True
                self.note(fault)

    def take(self, view: View, horizon_mm: float) -> Iterator[Frame]:
        """The frames that show it, as soon as it is known how much of each it fills."""
        leg, margin_mm = self.legs[view], self._ends.margin_mm
        if not leg.done:
            self._locate(view, leg)
        if leg.start_mm is None:
            return
        end_mm = math.inf if leg.end_mm is None else leg.end_mm
        for sighting in view.sightings:
            settled = leg.end_mm is not None or sighting.to_mm + margin_mm <= horizon_mm
            if leg.done or leg.reached_mm >= end_mm + margin_mm or not settled:
                break
            if self.number in sighting.offered_to:
                continue
            sighting.offered_to.add(self.number)
            leg.reached_mm = max(leg.reached_mm, sighting.to_mm)
            if sighting.to_mm > leg.start_mm - margin_mm and sighting.from_mm < end_mm + margin_mm:
                self._at = max(self._at, sighting.at)
                yield self._frame(view, sighting, leg.start_mm, end_mm)
        leg.done |= leg.reached_mm >= end_mm + margin_mm

    def end(self, tolerance_mm: float) -> End:
        """Cameras that count their own frames must agree on the length within `tolerance_mm`."""
        spans = [(leg.start_mm, leg) for leg in self.legs.values() if leg.start_mm is not None]
        lengths = [leg.end_mm - start for start, leg in spans if leg.end_mm is not None]
        if lengths and max(lengths) - min(lengths) > tolerance_mm:
            self.note(_DISAGREE)
        length_mm = max([0, *(lengths or (leg.reached_mm - start for start, leg in spans))])
        at = max(self._at, self.stop.at) if self.stop else self._at
        return End(self.number, length_mm, self._ends.margin_mm, tuple(self._faults.values()), at)

    def _locate(self, view: View, leg: Leg) -> None:
        start_mm = _resolved(self._start, view) if leg.start_mm is None else leg.start_mm
        end_mm = _resolved(self.stop, view) if leg.end_mm is None else leg.end_mm
        if any(mm is not None and math.isnan(mm) for mm in (start_mm, end_mm)):
            self.give_up(_UNPLACED, view)
            return
        leg.start_mm, leg.end_mm = start_mm, end_mm
        if start_mm is not None and end_mm is not None and end_mm - start_mm < self._ends.margin_mm:
            self.give_up(_NO_LENGTH)

    def _frame(self, view: View, sighting: Sighting, start_mm: float, end_mm: float) -> Frame:
        mm_per_px, doubt_mm = view.config.mm_per_px, self._ends.doubt_mm

        def columns(from_mm: float, to_mm: float) -> slice:
            sides = (from_mm, min(to_mm, sighting.to_mm))
            return slice(*(max(round((mm - sighting.from_mm) / mm_per_px), 0) for mm in sides))

        return Frame(
            self.number,
            view.name,
            sighting.image,
            (sighting.from_mm - start_mm) / mm_per_px,
            columns(start_mm, end_mm),
            columns(start_mm + doubt_mm, end_mm - doubt_mm),
            sighting.fault,
        )


def _resolved(edge: Edge | None, view: View) -> float | None:
    if edge is None or (belt_mm := view.track.at(edge.at)) is None:
        return None
    return belt_mm + edge.upstream_mm
