"""The three ways of telling where profiles start and stop."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from app.config import LineConfig
from app.inspection.line.view import Sighting, View
from app.inspection.recipes import sketch
from app.plc.inputs import PlcWrite
from camera.faults import Fault, Reason

_UNSEEN = Fault(Reason.CUT_SHORT, "the profile was already passing when inspection started")


@dataclass(frozen=True)
class Edge:
    """The point of the belt that lay `upstream_mm` before the sensor at a time."""

    at: float
    upstream_mm: float = 0


@dataclass(frozen=True)
class Start:
    edge: Edge
    fault: Fault | None = None


@dataclass(frozen=True)
class Stop:
    edge: Edge
    fault: Fault | None = None


Marks = Iterator[Start | Stop | Fault]
"""A fault casts doubt on the profile that stopped last."""


class Ends:
    """Each kind listens to the PLC or to the leading camera, which is the one furthest upstream."""

    def __init__(self, line: LineConfig, leader: View) -> None:
        self._line, self._leader = line, leader
        self.horizon: Edge | None = None
        """Every start and stop up to here has been reported."""
        self.reset()

    @property
    def margin_mm(self) -> float:
        """How far beyond each end the frames must reach."""
        return self._line.margin_mm

    @property
    def doubt_mm(self) -> float:
        """How far inside each end there is sure to be metal."""
        return self._line.margin_mm

    @property
    def clear_mm(self) -> float:
        """How much empty belt must follow a profile to prove that it has ended."""
        return -math.inf

    @property
    def fault(self) -> Fault | None:
        return None

    def reset(self) -> None:
        """After a blind spell, in which anything may have passed."""
        self.horizon = None
        self.unconfirmed = False
        """Whether the profile that stopped last may yet turn out to go on."""

    def on_write(self, write: PlcWrite) -> Marks:
        yield from ()

    def on_sighting(self, sighting: Sighting) -> Marks:
        yield from ()

    def on_quiet(self, at: float) -> Marks:
        yield from ()

    def _edge(self, sighting: Sighting, mm: float) -> Edge:
        centre_mm = (sighting.from_mm + sighting.to_mm) / 2
        return Edge(sighting.at, mm - centre_mm - self._leader.config.offset_mm)


class PlcEnds(Ends):
    _part_id: int | None = None

    @property
    def clear_mm(self) -> float:
        return self._line.min_gap_mm

    def reset(self) -> None:
        super().reset()
        self._present: bool | None = None
        self._changed: Fault | None = None

    def on_write(self, write: PlcWrite) -> Marks:
        if write.present is None:
            return
        was_present, self._present, self.horizon = self._present, write.present, Edge(write.at)
        if not write.present:
            if was_present:
                yield Stop(self.horizon, self._changed)
            self._part_id = self._changed = None
        elif was_present and write.part_id != self._part_id:
            text = f"the part id changed from {self._part_id} to {write.part_id} in mid-profile"
            self._changed = self._changed or Fault(Reason.PART_ID, text)
        elif write.part_id != self._part_id:  # a part cut short by a silence has its result
            self._part_id = write.part_id
            yield Start(self.horizon, _UNSEEN if was_present is None else None)


class CountedEnds(Ends):
    """A profile reaches from its first frame's leading edge to its last frame's trailing edge.

    Where the line triggers a burst for each, only a pause shows where one starts and ends.
    """

    @property
    def margin_mm(self) -> float:
        return -self._line.margin_mm

    @property
    def doubt_mm(self) -> float:
        return self._leader.width_mm / 2 - self._line.margin_mm

    @property
    def fault(self) -> Fault | None:
        if self._in_step or not self._bursts:
            return None
        return Fault(Reason.CUT_SHORT, "the frame count is out of step until the triggers pause")

    @property
    def _bursts(self) -> bool:
        settings = self._leader.wanted
        return self._line.pause_s > 0 and settings is not None and not settings.self_timed

    def reset(self) -> None:
        super().reset()
        self._count, self._in_step = 0, False
        self._last_at: float | None = None

    def on_quiet(self, at: float) -> Marks:
        self._last_at = at if self._last_at is None else self._last_at
        if self._bursts and at - self._last_at > self._line.pause_s:
            if self._count and self.horizon:
                text = f"only {self._count} of {self._line.frames_per_profile} frames came"
                yield Stop(self.horizon, Fault(Reason.FRAME_LOST, text))
            self._count, self._in_step, self.unconfirmed = 0, True, False

    def on_sighting(self, sighting: Sighting) -> Marks:
        yield from self.on_quiet(sighting.at)
        if sighting.fault and sighting.fault.reason is Reason.FRAME_LOST:
            self._in_step = False
        self._last_at = sighting.at
        if self.unconfirmed:
            self.unconfirmed = self._in_step = False
            text = f"the triggers went on after {self._line.frames_per_profile} frames"
            yield Fault(Reason.LENGTH, f"{text}; the profile is longer, or the next too close")
        if not sighting.exposed:
            return
        if not self._count:
            yield Start(self._edge(sighting, sighting.from_mm), self.fault)
        self.horizon = self._edge(sighting, sighting.to_mm)
        self._count = (self._count + 1) % (self._line.frames_per_profile or 1)
        if not self._count:
            self.unconfirmed = self._bursts and self._in_step
            yield Stop(self.horizon)


class MetalEnds(Ends):
    """Whatever is not the empty belt is a profile, so a defect or a dark frame cannot end one."""

    belt: sketch.Sketch | None = None
    learning = False
    """Whether the next frame is taken for the empty belt."""

    @property
    def fault(self) -> Fault | None:
        if self.belt is not None or self.learning:
            return None
        return Fault(
            Reason.UNTAUGHT, "the recipe has not been taught what the empty belt looks like"
        )

    def reset(self) -> None:
        super().reset()
        self._tail: Edge | None = None
        self._tail_mm = -math.inf

    def on_sighting(self, sighting: Sighting) -> Marks:
        image, line = sighting.image, self._line
        if image is None:
            return
        if self.learning:
            self.belt = sketch.sketched(image, sketch.blocks(image.shape[1], slice(None)))
            self.learning = False
        runs = []
        if self.belt is not None:
            metal = sketch.unlike_belt(image, self.belt, line.metal_contrast)
            sides = np.flatnonzero(np.diff(metal, prepend=False, append=False))
            runs = np.interp(sides, (0, len(metal)), (sighting.from_mm, sighting.to_mm)).tolist()
        for from_mm, to_mm in zip(runs[::2], runs[1::2], strict=True):
            at_edge = from_mm == sighting.from_mm
            if to_mm - from_mm < line.margin_mm / 2:  # dirt on the belt
                continue
            if self._tail and not at_edge and from_mm - self._tail_mm >= line.min_gap_mm:
                yield Stop(self._tail)
                self._tail = None
            if not self._tail:
                if to_mm < self._tail_mm + line.min_gap_mm:  # the last tail, seen again
                    continue
                yield Start(self._edge(sighting, from_mm), _UNSEEN if at_edge else None)
            if not self._tail or to_mm > self._tail_mm:
                self._tail, self._tail_mm = self._edge(sighting, to_mm), to_mm
        if self._tail and sighting.to_mm - self._tail_mm >= line.min_gap_mm:
            yield Stop(self._tail)
            self._tail = None
        self.horizon = self._edge(sighting, sighting.to_mm - max(line.min_gap_mm, line.margin_mm))


KINDS: dict[str | None, type[Ends]] = {"plc": PlcEnds, "count": CountedEnds, "metal": MetalEnds}
