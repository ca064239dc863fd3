"""The station's use of its store. A failure becomes a fault, and inspection goes on."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from app.errors import StoreError
from app.inspection.assembly import Profile
from app.inspection.defect import Defect
from app.inspection.grading import Judgement
from app.inspection.open_profile import OpenProfile
from app.plc.link import Signal
from app.store.keeper import Keeper
from app.store.recorder import Recorder
from app.verdict import Grade
from camera.faults import Fault, Reason
from camera.frame import Begin, Frame
from camera.images import Image
from models import Detections

_PROBE_S = 1.0
_SIGNALS_KEPT = 10_000


class Bookkeeper:
    def __init__(self, recorder: Recorder, frames: Keeper) -> None:
        self._recorder, self.frames = recorder, frames
        self.free_mb: float | None = None
        self._unwritten: deque[Signal] = deque(maxlen=_SIGNALS_KEPT)
        self._probe_at = 0.0
        self.fault: Fault | None = None

    def probe(self) -> None:
        """Notices a full disk before a profile does, and a mended one though none is sent."""
        if time.monotonic() >= self._probe_at:
            self._probe_at = time.monotonic() + _PROBE_S
            with self._watching():
                self.free_mb = self._recorder.check(database=self.fault is not None)
                self.fault = None

    def begin(self, profile: OpenProfile, begin: Begin, shadow: bool) -> None:
        with self._watching():
            profile.record_id = self._recorder.begin(
                profile.part_id,
                profile.setup,
                begin.read_back,
                profile.plc_part_id,
                shadow,
                profile.tags,
            )
            self._recorder.check()
            self.fault = None
        if self.fault:
            profile.assembly.note(self.fault)

    def frame(self, profile: OpenProfile, frame: Frame, defects: Detections) -> None:
        if profile.record_id is not None and frame.image is not None and not self.fault:
            layout, boxes = profile.setup.layout, defects.xyxy.round().astype(int).tolist()
            scale = layout.mm_per_px[frame.face]
            place = (frame.face, frame.offset_px * scale, scale)
            self.frames.add(profile.record_id, *place, frame.image, boxes, wait=not layout.live)

    def verdict(
        self, open_profile: OpenProfile, profile: Profile, judgement: Judgement
    ) -> tuple[Grade, bool]:
        """The grade, and whether it is durable. One that is not is no pass."""
        grade = judgement.grade(profile.faults)
        if open_profile.record_id is None:
            return grade, False
        try:
            self._recorder.finish(open_profile.record_id, grade, profile)
        except StoreError as error:
            return judgement.grade([self._failed(error), *profile.faults]), False
        return grade, True

    def evidence(
        self,
        record_id: int,
        overview: Image | None,
        crops: Sequence[bytes | None],
        traces: Sequence[Defect],
    ) -> None:
        with self._watching():
            self._recorder.add_evidence(record_id, overview, crops, traces)

    def signals(self, signals: Sequence[Signal]) -> None:
        self._unwritten.extend(signals)
        if self._unwritten and (signals or not self.fault):
            with self._watching():
                self._recorder.add_signals(list(self._unwritten))
                self._unwritten.clear()

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            self._failed(error)

    def _failed(self, error: StoreError) -> Fault:
        self._probe_at = time.monotonic() + _PROBE_S
        self.fault = Fault(Reason.STORE, f"{error}; check the disk")
        return self.fault
