"""The inspection loop. It runs the same with or without a window."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

from app.inspection.assembly import Findings
from app.inspection.bookkeeping import Bookkeeper
from app.inspection.defect import named
from app.inspection.open_profile import OpenProfile
from app.inspection.prefetch import prefetch
from app.inspection.setup import Changeover
from app.inspection.state import LiveFrame, Result, State
from app.plc.link import Condition, Link, Notice
from app.store.recorder import Recorder
from camera.faults import Fault, Reason
from camera.frame import Begin, End, Event, Frame, Source, Status

_TICK_S = 0.02
_EVENTS_AHEAD = 5
_STOPPED = Fault(Reason.CUT_SHORT, "inspection stopped before the end of the profile")
_CHANGED = Fault(Reason.RECIPE, "the recipe or the model was changing")
_STARTING = Status({}, (Fault(Reason.CAMERA, "the cameras are starting"),))


class Station:
    """`run` inspects in the calling thread; any other thread may read `state` and call `stop`."""

    def __init__(
        self, source: Source, changeover: Changeover, recorder: Recorder, plc: Link
    ) -> None:
        self._source, self._changeover, self._plc = source, changeover, plc
        self._books = Bookkeeper(recorder)
        self._layout = source.layout
        self._status = _STARTING if self._layout.live else Status({})
        self._open: dict[int, OpenProfile] = {}
        self._undrawn: tuple[OpenProfile, Frame, Findings] | None = None
        self._stopping = threading.Event()
        self._on_faults: Callable[[tuple[Fault, ...]], None] = lambda faults: None
        self.state = State(changeover.setup, plc.description, plc.shadow)

    def stop(self) -> None:
        self._stopping.set()

    def run(
        self,
        profiles: int | None = None,
        frame_rate: float | None = None,
        on_result: Callable[[Result], None] = lambda result: None,
        on_faults: Callable[[tuple[Fault, ...]], None] = lambda faults: None,
    ) -> None:
        """Inspects until the source ends, `profiles` have their verdict, or `stop` is called.

        `frame_rate` paces a source that can wait.
        """
        self._on_faults = on_faults
        try:
            with closing(prefetch(self._source.events(), _EVENTS_AHEAD)) as events:
                try:
                    self._inspect_all(self._paced(events, frame_rate), profiles, on_result)
                finally:
                    for number, profile in list(self._open.items()):
                        on_result(
                            self._end(End(number, profile.assembly.reached_mm, 0, (_STOPPED,)))
                        )
            self._hand_over()
        except Exception as error:
            self.state = replace(
                self.state, crash=f"Inspection stopped: {error}. Restart Alusight."
            )
            raise
        finally:
            self._beat(online=False)
            self.state = replace(self.state, finished=True)

    def _inspect_all(
        self, events: Iterator[Event], profiles: int | None, on_result: Callable[[Result], None]
    ) -> None:
        for event in events:
            match event:
                case Begin():
                    self._begin(event)
                case Frame():
                    self._inspect(event)
                case Status():
                    self._status = event
                    idle = {face: LiveFrame(image) for face, image in event.previews.items()}
                    live = {**self.state.live, **idle}
                    self.state = replace(self.state, cameras=event.cameras, live=live)
                case End():
                    on_result(self._end(event))
                    if self.state.counts.total() == profiles:
                        return

    def _paced(self, events: Iterator[Event], frame_rate: float | None) -> Iterator[Event]:
        """Does the chores between events, but none between a last frame and its verdict."""
        due = time.monotonic()
        for event in events:
            if not isinstance(event, End):
                self._chores()
            while not self._layout.live and not self._stopping.is_set():
                wait_s = due - time.monotonic() if isinstance(event, Begin | Frame) else 0
                if wait_s <= 0 and not (isinstance(event, Begin) and self._plc.catching_up):
                    break
                self._stopping.wait(min(wait_s, _TICK_S) if wait_s > 0 else _TICK_S)
                self._chores()
            if self._stopping.is_set():
                return
            if isinstance(event, Frame) and frame_rate:
                due = time.monotonic() + 1 / frame_rate
            yield event

    def _hand_over(self) -> None:
        """Lets the PLC fetch the last results."""
        ended_at = time.monotonic()
        while self._plc.delivering(ended_at) and not self._stopping.wait(_TICK_S):
            self._beat(online=False)

    def _chores(self) -> None:
        self._draw()
        self._books.probe()
        self._beat()
        if not any(profile.on_its_recipe for profile in self._open.values()):
            self._changeover.follow(self._plc.requested_recipe)
            self._changeover.revive(now=False)

    def _beat(self, online: bool = True) -> None:
        """Only this loop advances the heartbeat, so a hung station stops beating."""
        changeover = self._changeover
        causes = (
            *self._status.faults,
            changeover.detector_fault(),
            self._books.fault,
            changeover.recipe_fault(self._plc.requested_recipe),
            changeover.setup.untaught,
            *self._plc.faults,
        )
        faults = tuple(filter(None, causes))
        self._plc.beat(
            Condition(online, bool(self._open), changeover.setup.recipe.spec.number, faults)
        )
        self._books.signals(self._plc.take_signals())
        for profile in self._open.values():
            profile.assembly.note(*self._plc.faults)
        if (faults, changeover.setup) != (self.state.faults, self.state.setup):
            self.state = replace(self.state, faults=faults, setup=changeover.setup)
            self._on_faults(faults)

    def _begin(self, begin: Begin) -> None:
        changeover, plc = self._changeover, self._plc
        changeover.revive(now=True)
        setup, plc_part_id = changeover.setup, plc.part_id(begin.plc_part_id)
        profile = self._open[begin.profile] = OpenProfile(begin.part_id, plc_part_id, setup)
        requested = (
            plc.requested_recipe if begin.requested_recipe is None else begin.requested_recipe
        )
        wrong_recipe = changeover.recipe_fault(requested)
        if begin.setup not in (None, setup.recipe.key):
            wrong_recipe = wrong_recipe or _CHANGED
        profile.on_its_recipe = wrong_recipe is None
        faults = (
            begin.fault,
            wrong_recipe,
            changeover.detector_fault(),
            setup.untaught,
            plc.claim(plc_part_id),
            *plc.faults,
        )
        profile.assembly.note(*filter(None, faults))
        self._books.begin(profile, begin, plc.shadow)

    def _inspect(self, frame: Frame) -> None:
        profile, started = self._open[frame.profile], time.perf_counter()
        if profile.setup is self._changeover.setup:
            findings = profile.inspect(frame, self._changeover.detector)
        else:
            findings = Findings(fault=_CHANGED)
        profile.assembly.add(frame, findings)
        self._undrawn = profile, frame, findings
        live = LiveFrame(
            frame.image,
            profile.part_id,
            frame.offset_px * self._layout.mm_per_px[frame.face],
            named(findings.defects, profile.setup.detector.names),
            findings.fault,
            1000 * (time.perf_counter() - started),
        )
        self.state = replace(self.state, live={**self.state.live, frame.face: live})

    def _draw(self) -> None:
        if self._undrawn:
            (profile, frame, findings), self._undrawn = self._undrawn, None
            profile.album.add(frame, findings.defects)

    def _end(self, end: End) -> Result:
        """First the durable verdict, then the signal, then the pictures."""
        open_profile = self._open.pop(end.profile)
        open_profile.assembly.note(*self._plc.faults)
        profile, judgement = open_profile.conclude(end)
        grade, recorded = self._books.verdict(open_profile, profile, judgement)
        record_id = open_profile.record_id if recorded else None
        ended_at = time.monotonic() if end.at is None else end.at
        self._plc.send(Notice(record_id, open_profile.plc_part_id or 0, grade, ended_at))
        self._draw()
        overview = open_profile.album.overview(profile.defects)
        if record_id is not None:
            crops = [open_profile.album.crop(defect) for defect in profile.defects]
            self._books.evidence(record_id, overview, crops, open_profile.assembly.traces(end))
        result = Result(open_profile.part_id, datetime.now(UTC), grade)
        unrecorded = self.state.unrecorded + (not recorded)
        self.state = replace(self.state.after(result, overview), unrecorded=unrecorded)
        self._beat()
        return result
