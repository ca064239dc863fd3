"""A line in imagined time: the tracker's inputs, and ideal detections for its frames."""

import itertools
from dataclasses import dataclass, field, replace

import numpy as np

from app.config import CameraConfig, LineConfig
from app.inspection.assembly import Assembly, Findings
from app.inspection.line.feed import Opened, Quiet
from app.inspection.line.tracker import Orders, Tracker
from app.inspection.recipes import sketch
from app.plc.inputs import PlcWrite
from camera.defects import KINDS
from camera.exposure import Exposure
from camera.frame import Begin, End, Frame, Layout
from camera.pixels import RawImage
from camera.simulation.belt import Bar, BeltView
from camera.simulation.line import SimulatedLine
from models import Detections, boxes

WH, MM_PER_PX, VIEW_MM, ADVANCE_MM = (320, 240), 0.5, 160, 130
SCAN_S = 0.01
TURNS = {"left": 0, "right": 2, "up": -1, "down": 1}


def bars(count=3, length_mm=600, gap_mm=70):
    starts = (400 + n * (length_mm + gap_mm) for n in range(count))
    return [Bar(n + 1, start, start + length_mm) for n, start in enumerate(starts)]


@dataclass
class Conveyor:
    ends: str = "plc"
    position: str = "plc"
    bars: list = field(default_factory=bars)
    offsets_mm: dict = field(default_factory=lambda: {"top": 0})
    path: tuple = ((0, 0), (8, 4000))
    """Times and positions, with even motion between them."""
    period_s: float = ADVANCE_MM / 500
    late_s: dict = field(default_factory=dict)
    travel: str = "left"
    trigger: str = "free_run"
    seed: int = 0
    keys: dict = field(default_factory=dict)

    def __post_init__(self):
        lines = (SimulatedLine(self.seed + n, WH, 4, 1.0) for n in itertools.count())
        self.views = {face: BeltView(next(lines), MM_PER_PX) for face in self.offsets_mm}
        self.cameras = {
            face: CameraConfig(
                serial=face,
                mm_per_px=MM_PER_PX,
                travel=self.travel,
                offset_mm=mm,
                trigger=self.trigger,
            )
            for face, mm in self.offsets_mm.items()
        }
        timing = {"speed_mm_s": 500, "advance_mm": ADVANCE_MM, "frames_per_profile": 4}
        self.line = LineConfig(ends=self.ends, position=self.position, **timing | self.keys)
        self._centres_mm = []

    def mm(self, at):
        return float(np.interp(at, *np.transpose(self.path)))

    def inputs(self, times=None):
        """(time of arrival, input), in order. `times` gives each face's exposures."""
        end_s = self.path[-1][0]
        belts = {
            face: sketch.sketched(view.expose(0, []), sketch.blocks(WH[0], slice(None)))
            for face, view in self.views.items()
        }
        items = [(-2, Orders("key", self.cameras, belts))]
        edges = [mm for bar in self.bars for mm in (bar.start_mm, bar.end_mm)]
        scans = np.arange(0, end_s, SCAN_S)
        if (np.diff(np.transpose(self.path)[1]) > 0).all():  # a scan at each edge, so none is late
            scans = np.union1d(scans, np.interp(edges, *np.transpose(self.path)[::-1]) + 1e-9)
        for at in scans.tolist():
            on = [bar.part_id for bar in self.bars if bar.start_mm <= self.mm(at) < bar.end_mm]
            items.append((at, PlcWrite(at, bool(on), sum(on), 0, self.mm(at))))
        for face, camera in self.cameras.items():
            late_s = self.late_s.get(face, 0.001)
            items.append((-1, (face, Opened(camera, {}))))
            taken = times[face] if times else np.arange(0.003, end_s, self.period_s).tolist()
            items += [(at + late_s, (face, self.expose(face, at))) for at in taken]
            items += [(at + late_s, (face, Quiet(at))) for at in np.arange(0, end_s, 0.02).tolist()]
        return sorted(items, key=lambda item: item[0])

    def expose(self, face, at):
        """The exposure's number travels in its first pixel."""
        self._centres_mm.append(self.mm(at) - self.offsets_mm[face])
        image = self.views[face].expose(self._centres_mm[-1], self.bars)
        image[0, 0, :2] = divmod(len(self._centres_mm) - 1, 256)
        turned = np.ascontiguousarray(np.rot90(image, TURNS[self.travel]))
        return Exposure(at, RawImage(turned.reshape(-1), "BGR8", turned.shape[1::-1]))

    def truth(self, face, bar):
        """(class, box in mm from the leading end and the top)."""
        found = [
            (d.mark.kind, np.multiply(d.xyxy, MM_PER_PX))
            for d in self.views[face].defects(bar.part_id)
        ]
        return [(kind, box) for kind, box in found if box[2] <= bar.end_mm - bar.start_mm]

    def ideal(self, frame):
        left_mm = (
            self._centres_mm[256 * int(frame.image[0, 0, 0]) + int(frame.image[0, 0, 1])]
            - VIEW_MM / 2
        )
        rows = [
            (
                (box + np.array([1, 0, 1, 0]) * (bar.start_mm - left_mm)) / MM_PER_PX,
                KINDS.index(kind),
            )
            for bar in self.bars
            for kind, box in self.truth(frame.face, bar)
        ]
        seen = Detections.of(
            [box for box, _ in rows], [0.9] * len(rows), [kind for _, kind in rows]
        )
        seen = replace(seen, xyxy=boxes.clip(seen.xyxy, np.array([0, 0, *WH])))
        return seen[boxes.area(seen.xyxy) > 0]

    def run(self, inputs=None):
        """(part id, profile) for each profile that ends."""
        self.tracker = Tracker(self.line, self.cameras, "run")
        layout = Layout(
            "camera", dict.fromkeys(self.views, MM_PER_PX), jitter_mm=self.line.jitter_mm
        )
        begun, ended, self.most_held = {}, [], 0
        for _, item in self.inputs() if inputs is None else inputs:
            for event in self.tracker.handle(item):
                match event:
                    case Begin():
                        begun[event.profile] = event.part_id, Assembly(layout, KINDS)
                        begun[event.profile][1].note(*filter(None, [event.fault]))
                    case Frame():
                        found = Detections.of() if event.image is None else self.ideal(event)
                        begun[event.profile][1].add(event, Findings(found, fault=event.fault))
                    case End():
                        part_id, assembly = begun.pop(event.profile)
                        ended.append((part_id, assembly.profile(event)))
            held = (len(view.sightings) for view in self.tracker.views.values())
            self.most_held = max(self.most_held, *held)
        return ended
