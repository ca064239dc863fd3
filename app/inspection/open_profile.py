"""A profile between its start and its verdict."""

from dataclasses import replace

from app.inspection.album import Album
from app.inspection.assembly import Assembly, Findings, Profile
from app.inspection.detector_process import DetectorProcess
from app.inspection.grading import Judgement, judge
from app.inspection.recipes import sketch
from app.inspection.screening import screen
from app.inspection.setup import Setup
from camera.faults import Fault, Reason
from camera.frame import End, Frame
from camera.images import Image

_NO_IMAGE = Fault(Reason.FRAME_INCOMPLETE, "the frame has no image")
_OFF_FRAME = Fault(Reason.RECIPE, "the recipe's band lies outside the frame")
_TOO_SHORT = Fault(Reason.LENGTH, "too little metal was seen to compare it with the taught profile")


class OpenProfile:
    def __init__(self, part_id: str, plc_part_id: int | None, setup: Setup) -> None:
        self.part_id, self.plc_part_id, self.setup = part_id, plc_part_id, setup
        self.record_id: int | None = None
        self.on_its_recipe = True
        self.assembly = Assembly(setup.layout, setup.detector.names)
        self.album = Album(setup.layout)
        self._uncompared = set(setup.envelopes)

    def inspect(self, frame: Frame, detector: DetectorProcess) -> Findings:
        if frame.image is None:
            return Findings(fault=frame.fault or _NO_IMAGE)
        rows = self.setup.rows[frame.face]
        band = frame.image[rows]
        if not len(band):
            return Findings(fault=_OFF_FRAME)
        fault = frame.fault or screen(band[:, frame.columns]) or self._compare(frame, frame.image)
        found = detector.inspect(band, self.setup.floors[frame.face])
        return Findings(
            found.defects.shifted(0, rows.start),
            found.traces.shifted(0, rows.start),
            fault or found.fault,
        )

    def conclude(self, end: End) -> tuple[Profile, Judgement]:
        profile = self.assembly.profile(end)
        if self._uncompared and not profile.faults:
            profile = replace(profile, faults=[_TOO_SHORT])
        setup = self.setup
        judgement = judge(
            profile.defects, end.length_mm, setup.recipe, setup.detector.thresholds, end.margin_mm
        )
        return replace(profile, defects=judgement.defects), judgement

    def _compare(self, frame: Frame, image: Image) -> Fault | None:
        envelope = self.setup.envelopes.get(frame.face)
        parts = sketch.blocks(image.shape[1], frame.metal) if envelope else None
        if not (envelope and parts):
            return None
        self._uncompared.discard(frame.face)
        return envelope.check(image, parts)
