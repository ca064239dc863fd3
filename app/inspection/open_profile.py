"""A profile between its start and its verdict."""

import time
from dataclasses import replace

from app.inspection.album import Album
from app.inspection.assembly import Assembly, Findings, Profile
from app.inspection.check_bar import missed
from app.inspection.controls import Tags
from app.inspection.defect import named
from app.inspection.detector_process import DetectorProcess
from app.inspection.grading import Judgement, judge
from app.inspection.recipes import sketch
from app.inspection.screening import screen
from app.inspection.setup import Setup
from app.inspection.state import LiveFrame, Passing
from camera.faults import Fault, Reason
from camera.frame import End, Frame
from camera.images import Image

_SHOWN = 300
_NO_IMAGE = Fault(Reason.FRAME_INCOMPLETE, "the frame has no image")
_OFF_FRAME = Fault(Reason.RECIPE, "the recipe's band lies outside the frame")
_TOO_SHORT = Fault(Reason.LENGTH, "too little metal was seen to compare it with the taught profile")


class OpenProfile:
    def __init__(
        self,
        part_id: str,
        plc_part_id: int | None,
        setup: Setup,
        detector: DetectorProcess,
        tags: Tags,
    ) -> None:
        self.part_id, self.plc_part_id, self.tags = part_id, plc_part_id, tags
        self.setup, self.detector = setup, detector
        self.passing = Passing(part_id)
        self.record_id: int | None = None
        self.on_its_recipe = True
        self.assembly = Assembly(setup.layout, setup.detector.names)
        self.album = Album(setup.layout)
        self._uncompared = set(setup.envelopes)

    def inspect(self, frame: Frame) -> tuple[Findings, LiveFrame]:
        started, scale = time.perf_counter(), self.setup.layout.mm_per_px[frame.face]
        findings, from_mm = self._findings(frame), frame.offset_px * scale
        self.assembly.add(frame, findings)
        defects = [
            defect.placed(frame.face, defect.xyxy, from_mm, scale)
            for defect in named(findings.defects[:_SHOWN], self.setup.detector.names)
        ]
        if frame.image is not None:
            to_mm = from_mm + frame.columns.indices(frame.image.shape[1])[1] * scale
            reached_mm = {**self.passing.reached_mm, frame.face: to_mm}
            seen = [*self.passing.defects, *defects][:_SHOWN]
            self.passing = Passing(self.part_id, reached_mm, seen)
        spent_ms = 1000 * (time.perf_counter() - started)
        live = LiveFrame(frame.image, self.part_id, from_mm, defects, findings.fault, spent_ms)
        return findings, live

    def _findings(self, frame: Frame) -> Findings:
        if frame.image is None:
            return Findings(fault=frame.fault or _NO_IMAGE)
        rows = self.setup.rows[frame.face]
        band = frame.image[rows]
        if not len(band):
            return Findings(fault=_OFF_FRAME)
        fault = frame.fault or screen(band[:, frame.columns]) or self._compare(frame, frame.image)
        found = self.detector.inspect(
            band, self.setup.floors[frame.face], self.setup.detector.model
        )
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
        if self.tags.check_bar and (
            fault := missed(setup.recipe.spec.check_bar, judgement.defects)
        ):
            profile = replace(profile, faults=[fault, *profile.faults])
        return replace(profile, defects=judgement.defects), judgement

    def _compare(self, frame: Frame, image: Image) -> Fault | None:
        envelope = self.setup.envelopes.get(frame.face)
        parts = sketch.blocks(image.shape[1], frame.metal) if envelope else None
        if not (envelope and parts):
            return None
        self._uncompared.discard(frame.face)
        return envelope.check(image, parts)
