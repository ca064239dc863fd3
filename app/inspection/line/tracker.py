"""Gives each exposure to the profiles that it shows, by when and where it was taken.

It reads no clock and starts no thread: the same reports always give the same profiles.
"""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from app.config import CameraConfig, LineConfig
from app.inspection.line.dropouts import Dropouts
from app.inspection.line.ends import KINDS, Marks, MetalEnds, Start
from app.inspection.line.feed import Failed, Opened, Quiet, Report
from app.inspection.line.passage import Passage
from app.inspection.line.track import AdvanceTrack, SampledTrack, SpeedTrack, Track
from app.inspection.line.view import View
from app.inspection.recipes.sketch import Sketch
from app.plc.inputs import SILENT, PlcSilence, PlcWrite
from camera.exposure import Exposure
from camera.faults import Fault, Reason
from camera.frame import Begin, Event
from camera.settings import CameraSettings

_WRITES_KEPT = 4096
_STANDING_STEP, USEFUL_STEP = 0.02, 1 / 3
"""Shares of a view. Leaving out frames that add less than a third keeps the rest overlapping."""
_LATEST_DELIVERY_S = 0.5
_JUMPED = Fault(Reason.POSITION, "the PLC's position jumped; it must count on and never be reset")
_NO_FRAMES = Fault(Reason.GAP, "it delivered no frames while the profile passed; check its trigger")


@dataclass(frozen=True, eq=False)
class Orders:
    """What the active recipe asks of the line."""

    key: str
    settings: Mapping[str, CameraSettings]
    belts: Mapping[str, Sketch]


Input = tuple[str, Report] | PlcWrite | PlcSilence | Orders | Fault
"""A camera's report comes with its face. A fault says that inputs have been thrown away."""


class Tracker:
    def __init__(self, line: LineConfig, cameras: Mapping[str, CameraConfig], run: str) -> None:
        """Where the PLC gives no part ids, they are `run` and a number."""
        self._line, self._run = line, run
        self._plc_track = SampledTrack()
        standstill = _STANDING_STEP if line.position == "plc" else 0
        least_step = standstill if line.ends == "count" else USEFUL_STEP
        self.views = {
            face: View(face, config, self._track(), least_step) for face, config in cameras.items()
        }
        self.leader = min(self.views.values(), key=lambda view: view.config.offset_mm)
        self.ends = KINDS[line.ends](line, self.leader)
        self._dropouts = Dropouts(line, self.leader.track)
        self._passages: deque[Passage] = deque()
        self._writes: deque[PlcWrite] = deque(maxlen=_WRITES_KEPT)
        self._plc_heard, self._begun, self._key = False, 0, ""

    @property
    def faults(self) -> list[Fault]:
        """Why a profile that started now could not pass."""
        cameras = [fault for view in self.views.values() if (fault := view.fault)]
        return cameras or list(filter(None, [self.ends.fault]))

    def needs(self, view: View) -> bool:
        """Whether a profile is before this camera, or on its way there."""
        return not all(passage.legs[view].done for passage in self._passages)

    def handle(self, item: Input) -> Iterator[Event]:
        match item:
            case PlcWrite():
                yield from self._on_write(item)
            case PlcSilence():
                self._plc_heard = False
                self._lose_track(SILENT, "plc" in (self._line.ends, self._line.position))
            case Orders():
                self._obey(item)
            case Fault():
                self._lose_track(item, ends_too=True)
            case (face, report):
                yield from self._on_report(self.views[face], report)
        yield from self._advance()

    def _track(self) -> Track:
        line = self._line
        if line.position == "advance" and line.advance_mm:
            return AdvanceTrack(line.advance_mm, counted=line.ends == "count")
        if line.position == "speed" and line.speed_mm_s:
            return SpeedTrack(line.speed_mm_s)
        return self._plc_track

    def _obey(self, orders: Orders) -> None:
        self._key = orders.key
        for view in self.views.values():
            view.wanted = orders.settings[view.name]
            self._check(view)
        if isinstance(self.ends, MetalEnds):
            self.ends.belt = orders.belts.get(self.leader.name)

    def _on_write(self, write: PlcWrite) -> Iterator[Begin]:
        self._plc_heard = True
        self._writes.append(write)
        if self._line.position == "plc" and write.position_mm is not None:
            if self._plc_track.jumps_to(write.at, write.position_mm):
                self._lose_track(_JUMPED, ends_too=self._line.ends != "plc")
            self._plc_track.add(write.at, write.position_mm)
        yield from self._mark(self.ends.on_write(write))
        if write.present is False:
            self._dropouts.on_clear(write.at)

    def _on_report(self, view: View, report: Report) -> Iterator[Begin]:
        match report:
            case Opened():
                view.failure, view.settings, view.read_back = (
                    None,
                    report.settings,
                    report.read_back,
                )
                self._check(view)
            case Failed():
                view.failure = report.fault
                self._check(view)
            case Exposure() if not view.fault and (self._plc_heard or self._line.position != "plc"):
                view.add(report)
            case Quiet() if not view.fault:
                if isinstance(view.track, AdvanceTrack):
                    view.track.quiet_at = report.at
                if view is self.leader:
                    yield from self._mark(self.ends.on_quiet(report.at))
                self._stop_waiting(view, report.at)

    def _check(self, view: View) -> None:
        """A camera that is out of action fails every profile that still needs it."""
        if not (fault := view.fault):
            return
        view.forget()
        if isinstance(view.track, AdvanceTrack):
            view.track.clear()
        sees_ends = view is self.leader and self._line.ends != "plc"
        for passage in self._passages:
            passage.give_up(fault, None if sees_ends and not passage.stop else view)
        if sees_ends:
            if self.ends.unconfirmed and self._passages:
                self._passages[-1].note(fault)
            self.ends.reset()

    def _lose_track(self, fault: Fault, ends_too: bool) -> None:
        for passage in self._passages:
            passage.note(fault)
            passage.give_up(fault)
        self._dropouts.lose_track()
        if self._line.position == "plc":
            self._plc_track.clear()
            for view in self.views.values():
                view.forget()
        if ends_too:
            self.ends.reset()

    def _stop_waiting(self, view: View, now: float) -> None:
        """A triggered camera can fall silent without failing."""
        for passage in self._passages:
            end_mm = passage.legs[view].end_mm
            if passage.stop and isinstance(view.track, AdvanceTrack):
                overdue = now - max(view.last_at, passage.stop.at) > self._line.timeout_s
            else:
                centre_mm = view.track.reached(now - _LATEST_DELIVERY_S) - view.config.offset_mm
                beyond_mm = 1.5 * view.width_mm + self._line.margin_mm
                overdue = end_mm is not None and centre_mm > end_mm + beyond_mm
            if overdue:
                passage.give_up(_NO_FRAMES.at(f"camera {view.name}"), view)

    def _mark(self, marks: Marks) -> Iterator[Begin]:
        for mark in marks:
            if isinstance(mark, Start):
                yield self._begin(mark)
            elif isinstance(mark, Fault):
                if self._passages:
                    self._passages[-1].note(mark)
            elif self._passages and self._passages[-1].stop is None:
                self._passages[-1].stop = mark.edge
                self._passages[-1].note(mark.fault)

    def _begin(self, start: Start) -> Begin:
        self._begun += 1
        passage = Passage(self._begun, start.edge, self.ends, self.views.values())
        self._passages.append(passage)
        if self._line.ends == "plc":
            self._dropouts.on_start(start.edge.at, passage)
        for view in self.views.values():
            if fault := view.fault:
                passage.give_up(fault, view)
        write = next((write for write in reversed(self._writes) if write.at <= start.edge.at), None)
        given = write and (write.part_id or self._line.ends == "plc")
        return Begin(
            self._begun,
            str(write.part_id) if write and given else f"{self._run}-{self._begun}",
            write.part_id if write else 0,
            self._key,
            write.recipe if write else 0,
            {face: view.read_back for face, view in self.views.items()},
            start.fault,
        )

    def _advance(self) -> Iterator[Event]:
        for view in self.views.values():
            for sighting in view.place(self._line.ends == "plc" and not self.needs(view)):
                if view is self.leader:
                    yield from self._mark(self.ends.on_sighting(sighting))
        for view in self.views.values():
            yield from self._distribute(view)
        self._dropouts.check()
        while self._passages and self._passages[0].done and self._is_over():
            yield self._passages.popleft().end((self._line.advance_mm or math.inf) / 2)

    def _is_over(self) -> bool:
        """Whether it is known by now if the oldest profile really ended where it seemed to."""
        first, *later = self._passages
        end_mm = first.legs[self.leader].end_mm
        if first.given_up or self.leader.fault or end_mm is None:
            return True
        if not later:
            clear = self._horizon_mm(self.leader) - end_mm >= self.ends.clear_mm
            return clear and not self.ends.unconfirmed
        leg = later[0].legs[self.leader]
        return leg.start_mm is not None or leg.done

    def _horizon_mm(self, view: View) -> float:
        horizon = self.ends.horizon
        return view.track.reached(horizon.at) + horizon.upstream_mm if horizon else -math.inf

    def _distribute(self, view: View) -> Iterator[Event]:
        horizon_mm = self._horizon_mm(view)
        located = True
        for passage in self._passages:
            yield from passage.take(view, horizon_mm)
            leg = passage.legs[view]
            located &= leg.done or leg.start_mm is not None
            limit_mm = self._line.max_length_mm
            if (
                not passage.stop
                and leg.start_mm is not None
                and horizon_mm - leg.start_mm > limit_mm
            ):
                text = f"the profile had not ended after {limit_mm / 1000:g} m; check its sensor"
                passage.give_up(Fault(Reason.LENGTH, text))
        sightings, margin_mm = view.sightings, self.ends.margin_mm
        while located and sightings and sightings[0].to_mm + margin_mm <= horizon_mm:
            sightings.popleft()
        while self.ends.horizon is None and len(sightings) > 2:  # no profile can be placed yet
            sightings.popleft()
