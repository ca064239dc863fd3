"""The inspection loop. It runs the same with or without a window."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from app.errors import ChildError, StoreError
from app.inspection.assembly import Findings, Stretch, assemble
from app.inspection.detector_process import DetectorProcess
from app.inspection.grading import grade, named
from app.inspection.prefetch import prefetch
from app.inspection.screening import screen
from app.inspection.state import LiveFrame, Result, State
from app.store.recorder import Recorder
from camera.frame import Frame, Source


@dataclass
class _OpenProfile:
    part_id: str
    record_id: int | None = None
    faults: list[str] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)


class Station:
    """`run` inspects in the calling thread; any other thread may read `state` and call `stop`."""

    def __init__(self, source: Source, detector: DetectorProcess, recorder: Recorder) -> None:
        self._source, self._detector, self._recorder = source, detector, recorder
        self._stopping = threading.Event()
        self.state = State(source.kind, detector.ensure_running())

    def stop(self) -> None:
        self._stopping.set()

    def run(
        self,
        profiles: int | None = None,
        frame_rate: float | None = None,
        on_result: Callable[[Result], None] = lambda result: None,
    ) -> None:
        """Inspects until the source ends, `profiles` have their verdict, or `stop` is called."""
        try:
            with closing(prefetch(self._source.frames())) as frames:
                for count, result in enumerate(self._results(self._paced(frames, frame_rate)), 1):
                    on_result(result)
                    if count == profiles:
                        break
        except Exception as error:
            self.state = replace(
                self.state, alarm=f"Inspection stopped: {error}. Restart Alusight."
            )
            raise
        finally:
            self.state = replace(self.state, finished=True)

    def _paced(self, frames: Iterator[Frame], frame_rate: float | None) -> Iterator[Frame]:
        due = time.monotonic()
        for frame in frames:
            if self._stopping.wait(max(due - time.monotonic(), 0)):
                return
            due = time.monotonic() + (1 / frame_rate if frame_rate else 0)
            yield frame

    def _results(self, frames: Iterator[Frame]) -> Iterator[Result]:
        profile: _OpenProfile | None = None
        try:
            for frame in frames:
                if profile and (frame.index == 0 or frame.part_id != profile.part_id):
                    unfinished, profile = profile, None
                    yield self._finish(unfinished)
                profile = profile or self._begin(frame.part_id)
                profile.stretches.append(Stretch.of(frame, self._inspect(frame)))
                if frame.last:
                    complete, profile = profile, None
                    yield self._finish(complete)
        finally:
            cut_short = self._finish(profile) if profile else None
        if cut_short:
            yield cut_short

    def _begin(self, part_id: str) -> _OpenProfile:
        """The model is fixed here: a detector that fails is restarted only between profiles."""
        profile = _OpenProfile(part_id)
        try:
            self.state = replace(self.state, detector=self._detector.ensure_running())
        except ChildError as error:
            profile.faults.append(f"the detector cannot be restarted: {error}")
        info = self.state.detector
        try:
            profile.record_id = self._recorder.begin(
                part_id, self._source.kind, info.model, info.device, info.thresholds
            )
        except StoreError as error:
            profile.faults.append(str(error))
        return profile

    def _inspect(self, frame: Frame) -> Findings:
        started = time.perf_counter()
        if frame.image is None:
            findings = Findings(fault=frame.fault or "the frame has no image")
        else:
            previous = self.state.live.frame.image if self.state.live else None
            findings = self._detector.inspect(frame.image)
            fault = frame.fault or screen(frame.image, previous) or findings.fault
            findings = replace(findings, fault=fault)
        defects = named(findings.defects, self.state.detector.names)
        live = LiveFrame(frame, defects, findings.fault, 1000 * (time.perf_counter() - started))
        self.state = replace(self.state, live=live)
        return findings

    def _finish(self, open_profile: _OpenProfile) -> Result:
        """A verdict is shown only after it is durable; one that cannot be stored is no pass."""
        profile = assemble(open_profile.stretches, self.state.detector.names)
        faults = [*open_profile.faults, *profile.faults]
        recorded = False
        if open_profile.record_id is not None:
            try:
                self._recorder.finish(
                    open_profile.record_id, grade(profile.defects, faults), profile
                )
                recorded = True
            except StoreError as error:
                faults.insert(0, str(error))
        result = Result(
            open_profile.part_id, datetime.now(UTC), grade(profile.defects, faults), profile
        )
        alarm = (
            None if recorded else "Records cannot be written, so nothing passes. Check the disk."
        )
        unrecorded = self.state.unrecorded + (not recorded)
        self.state = replace(self.state.after(result), alarm=alarm, unrecorded=unrecorded)
        return result
