"""The inspection loop. It runs the same with or without a window."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

from app.inspection.assembly import Findings
from app.inspection.bookkeeping import Bookkeeper
from app.inspection.changeover import Changeover
from app.inspection.controls import Controls
from app.inspection.open_profile import OpenProfile
from app.inspection.prefetch import prefetch
from app.inspection.state import LiveFrame, Passing, Result, State
from app.plc.link import Condition, Link, Notice
from camera.faults import Fault, Reason
from camera.frame import Begin, End, Event, Frame, Source, Status

_TICK_S = 0.02
_EVENTS_AHEAD = 5
_STOPPED = Fault(Reason.CUT_SHORT, "inspection stopped before the end of the profile")
_CHANGED = Fault(Reason.RECIPE, "the recipe was changing")
_STARTING = Status({}, (Fault(Reason.CAMERA, "the cameras are starting"),))

_log = logging.getLogger(__name__)


class Station:
    """`run` inspects in the calling thread; any other thread may read `state` and call `stop`."""

    def __init__(
        self,
        source: Source,
        changeover: Changeover,
        books: Bookkeeper,
        plc: Link,
        controls: Controls,
    ) -> None:
        self._source, self._books = source, books
        self.changeover, self.plc, self.controls = changeover, plc, controls
        self._settled = False
        self.beat_at = time.monotonic()
        self._layout = source.layout
        self._status = _STARTING if self._layout.live else Status({})
        self._mended: tuple[Fault | None, float] = None, 0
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
        _log.info("Started on %s. PLC: %s.", self.state.setup.detector.device, self.state.plc)
        self._write_journal()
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
        finally:
            self._beat(online=False)
            self.controls.alarms.watch((), (), None, settled=True)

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
                if wait_s <= 0 and not (isinstance(event, Begin) and self.plc.catching_up):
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
        while self.plc.delivering(ended_at) and not self._stopping.wait(_TICK_S):
            self._beat(online=False)

    def _chores(self) -> None:
        self._draw()
        self._books.probe()
        idle = not any(profile.on_its_recipe for profile in self._open.values())
        self.changeover.take_offers(self.plc.requested_recipe, idle)
        self._beat()
        if idle:
            self._mend()
        self.changeover.retire([profile.detector for profile in self._open.values()])

    def _mend(self) -> None:
        """Loading blocks the loop while frames pile up, so its fault waits for a newer status."""
        changeover, requested = self.changeover, self.plc.requested_recipe
        fault = changeover.detector_fault() or changeover.recipe_fault(requested)
        changeover.follow(requested)
        changeover.revive(now=False)
        remains = changeover.detector_fault() or changeover.recipe_fault(requested)
        if fault and not remains and self._layout.live:
            self._mended = fault, time.monotonic()

    def _beat(self, online: bool = True) -> None:
        """Only this loop advances the heartbeat, so a hung station stops beating."""
        changeover, self.beat_at = self.changeover, time.monotonic()
        mended, mended_at = self._mended
        causes = (
            *self._status.faults,
            mended if self._status.at < mended_at else None,
            changeover.detector_fault(),
            self._books.fault,
            changeover.recipe_fault(self.plc.requested_recipe),
            changeover.setup.untaught,
            *self.plc.faults,
        )
        faults = tuple(filter(None, causes))
        self.plc.beat(
            Condition(online, bool(self._open), changeover.setup.recipe.spec.number, faults)
        )
        self._books.signals(self.plc.take_signals())
        for profile in self._open.values():
            profile.assembly.note(*self.plc.faults)
        before, books, setup = self.state, self._books, changeover.setup
        self.state = replace(
            before,
            faults=faults,
            setup=setup,
            free_mb=books.free_mb,
            unsaved_frames=books.frames.unsaved,
        )
        self._settled |= not faults
        if online:
            self.controls.alarms.watch(faults, setup.detector.notices, books.free_mb, self._settled)
        if (faults, setup) != (before.faults, before.setup):
            self._on_faults(faults)
            self._write_journal()

    def _write_journal(self) -> None:
        setup, faults = self.state.setup, "; ".join(fault.text for fault in self.state.faults)
        using = f"{setup.layout.kind}, recipe {setup.recipe.name}, {setup.detector.model}"
        _log.info("%s (%s)", f"Not ready: {faults}" if faults else "Ready", using)

    def _begin(self, begin: Begin) -> None:
        changeover, plc = self.changeover, self.plc
        changeover.revive(now=True)
        setup, plc_part_id = changeover.setup, plc.part_id(begin.plc_part_id)
        profile = self._open[begin.profile] = OpenProfile(
            begin.part_id, plc_part_id, setup, changeover.detector, self.controls.take_tags()
        )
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
        profile = self._open[frame.profile]
        findings, live = profile.inspect(frame)
        self._undrawn = profile, frame, findings
        shown = {**self.state.live, frame.face: live}
        self.state = replace(self.state, live=shown, passing=self._passing())

    def _passing(self) -> Passing | None:
        return next((profile.passing for profile in self._open.values()), None)

    def _draw(self) -> None:
        if self._undrawn:
            (profile, frame, findings), self._undrawn = self._undrawn, None
            profile.album.add(frame, findings.defects)
            self._books.frame(profile, frame, findings.defects)

    def _end(self, end: End) -> Result:
        """First the durable verdict, then the signal, then the pictures."""
        open_profile = self._open.pop(end.profile)
        open_profile.assembly.note(*self.plc.faults)
        profile, judgement = open_profile.conclude(end)
        grade, recorded = self._books.verdict(open_profile, profile, judgement)
        record_id = open_profile.record_id if recorded else None
        ended_at = time.monotonic() if end.at is None else end.at
        self.plc.send(Notice(record_id, open_profile.plc_part_id or 0, grade, ended_at))
        self._draw()
        if record_id is not None:
            overview = open_profile.album.overview()
            crops = [open_profile.album.crop(defect) for defect in profile.defects]
            self._books.evidence(record_id, overview, crops, open_profile.assembly.traces(end))
        result = Result(
            *(open_profile.part_id, grade, profile.length_mm, profile.defects),
            [*profile.faults, *judgement.faults, *filter(None, [self._books.fault])],
            open_profile.tags.check_bar,
        )
        self.state = replace(
            self.state,
            passing=self._passing(),
            last=result,
            counts=self.state.counts + Counter([grade.verdict]),
            unrecorded=self.state.unrecorded + (not recorded),
        )
        if not self._stopping.is_set():
            self.controls.alarms.count(result)
        self._beat()
        return result
