"""Puts a profile together from its inspected frames, one at a time and in bounded memory."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from app.inspection.coverage import Coverage
from app.inspection.defect import Defect, named
from camera.faults import Fault, Reason
from camera.frame import End, Frame, Layout
from models import Detections, boxes
from models.inference.merge import CUT_PX, components, join, seam_links

MAX_PIECES = 20_000
_TOO_MANY = Fault(Reason.DETECTOR, f"there are more than {MAX_PIECES} detections on one face")


@dataclass(frozen=True)
class Findings:
    """What became of one frame."""

    defects: Detections = field(default_factory=Detections.of)
    traces: Detections = field(default_factory=Detections.of)
    """Detections between the logging floor and their threshold."""
    fault: Fault | None = None


@dataclass(frozen=True)
class Profile:
    frames: int = 0
    length_mm: float = 0
    extent_wh: tuple[int, int] = (0, 0)
    """Of the frames of its longest face, in pixels."""
    defects: Sequence[Defect] = ()
    faults: Sequence[Fault] = ()


class _Pieces:
    """One face's detections, linked to those of earlier frames as they come."""

    def __init__(self, jitter_px: float) -> None:
        self._jitter_px = jitter_px
        self._found: list[Detections] = []
        self._recent: deque[tuple[int, Detections, NDArray[np.float64]]] = deque()
        self._whole: list[bool] = []
        self._links: list[tuple[int, int]] = []
        self.count = 0

    def add(self, found: Detections, window: NDArray[np.float64]) -> None:
        while self._recent and self._recent[0][2][2] <= window[0]:
            self._recent.popleft()
        found = found[: MAX_PIECES - self.count].shifted(window[0], 0)
        if not len(found):
            return
        for first, earlier, earlier_window in self._recent:
            pairs = self._pairs(earlier, earlier_window, found, window)
            self._links += ((first + a, self.count + b) for a, b in pairs)
        self._recent.append((self.count, found, window))
        self._found.append(found)
        clearance = np.minimum(found.xyxy[:, 0] - window[0], window[2] - found.xyxy[:, 2])
        self._whole += (clearance > CUT_PX).tolist()
        self.count += len(found)

    def _pairs(
        self,
        a: Detections,
        a_window: NDArray[np.float64],
        b: Detections,
        b_window: NDArray[np.float64],
    ) -> Iterator[tuple[int, int]]:
        """Boxes that meet, then boxes left over that would meet if the frames lay a little off."""
        exact = np.array(list(seam_links(a, a_window, b, b_window)), np.int64).reshape(-1, 2)
        yield from map(tuple, exact.tolist())
        a_left = np.setdiff1d(np.arange(len(a)), exact[:, 0])
        b_left = np.setdiff1d(np.arange(len(b)), exact[:, 1])
        if self._jitter_px and len(a_left) and len(b_left):
            wider = np.array([-1, 0, 1, 0], np.float32) * self._jitter_px
            a, b = (replace(left, xyxy=left.xyxy + wider) for left in (a[a_left], b[b_left]))
            for i, j in seam_links(a, a_window + wider, b, b_window + wider):
                yield int(a_left[i]), int(b_left[j])

    def joined(self) -> tuple[Detections, list[int]]:
        """The joined detections, and the index of each one's largest piece."""
        pieces, groups = Detections.concatenate(self._found), components(self.count, self._links)
        largest = _greatest(boxes.area(pieces.xyxy), groups)
        longest = _greatest(pieces.xyxy[:, 2] - pieces.xyxy[:, 0], groups)
        found = join(pieces, groups)
        # What two sightings of the same speck add to its length is the error in their positions.
        own, both = pieces.xyxy[longest][:, ::2], found.xyxy[:, ::2]
        seen_whole = (np.diff(both) - np.diff(own))[:, 0] <= self._jitter_px
        seen_whole &= np.array(self._whole, bool)[longest]
        both[seen_whole] = own[seen_whole]
        return found, largest.tolist()


def _greatest(measure: NDArray[np.floating], groups: NDArray[np.int64]) -> NDArray[np.intp]:
    """For each group, the index of its piece that measures most."""
    order = np.argsort(-measure)
    return order[np.unique(groups[order], return_index=True)[1]]


class _Face:
    def __init__(self, name: str, layout: Layout) -> None:
        self.name, self.mm_per_px = name, layout.mm_per_px[name]
        jitter_px = layout.jitter_mm / self.mm_per_px
        self.defects, self.traces = _Pieces(jitter_px), _Pieces(jitter_px)
        self.coverage = Coverage(layout.jitter_mm)
        self.extent_wh = (0, 0)
        self._origin_px: float | None = None

    def add(self, offset_px: float, frame_wh: tuple[int, int], findings: Findings) -> None:
        if self._origin_px is None:
            self._origin_px = offset_px
        (width, height), x = frame_wh, offset_px - self._origin_px
        self.coverage.add(offset_px * self.mm_per_px, (offset_px + width) * self.mm_per_px)
        self.extent_wh = (round(x + width), max(height, self.extent_wh[1]))
        window = np.array([x, 0, x + width, height], np.float64)
        self.defects.add(findings.defects, window)
        self.traces.add(findings.traces, window)

    def placed(self, pieces: _Pieces, names: Sequence[str], end: End) -> list[Defect]:
        """Leaves out what lies beyond the profile's ends: on the belt, or on the next bar."""
        found, largest = pieces.joined()
        origin_px, margin_mm = self._origin_px or 0, max(end.margin_mm, 0)
        from_mm = origin_px * self.mm_per_px
        defects = (
            replace(defect, piece=piece).placed(self.name, defect.xyxy, from_mm, self.mm_per_px)
            for defect, piece in zip(named(found, names), largest, strict=True)
        )
        return [
            defect
            for defect in defects
            if defect.along_mm[1] > -margin_mm and defect.along_mm[0] < end.length_mm + margin_mm
        ]


class Assembly:
    """A defect that several frames saw becomes one. Of each kind of fault, the first is kept."""

    def __init__(self, layout: Layout, names: Sequence[str]) -> None:
        self._faces = {name: _Face(name, layout) for name in layout.mm_per_px}
        self._names = names
        self._faults: dict[Reason, Fault] = {}
        self._frames = 0
        self.reached_mm = 0.0

    def note(self, *faults: Fault) -> None:
        for fault in faults:
            self._faults.setdefault(fault.reason, fault)

    def add(self, frame: Frame, findings: Findings) -> None:
        face = self._faces[frame.face]
        self._frames += 1
        if findings.fault:
            self.note(self._located(findings.fault, face, frame.offset_px * face.mm_per_px))
        if frame.image is None:
            return
        height, width = frame.image.shape[:2]
        if face.defects.count + len(findings.defects) > MAX_PIECES:
            self.note(self._located(_TOO_MANY, face))
        face.add(frame.offset_px, (width, height), findings)
        self.reached_mm = max(self.reached_mm, (frame.offset_px + width) * face.mm_per_px)

    def profile(self, end: End) -> Profile:
        self.note(*end.faults)
        faces = self._faces.values()
        if not self._faults:  # any other fault explains a gap better than the gap does
            self.note(
                *(self._located(gap, face) for face in faces if (gap := face.coverage.gap(end)))
            )
        return Profile(
            self._frames,
            round(end.length_mm, 1),
            max(face.extent_wh for face in faces),
            [defect for face in faces for defect in face.placed(face.defects, self._names, end)],
            list(self._faults.values()),
        )

    def traces(self, end: End) -> list[Defect]:
        """Apart from the profile, so that the verdict need not wait for them."""
        faces = self._faces.values()
        found = (trace for face in faces for trace in face.placed(face.traces, self._names, end))
        return sorted(found, key=lambda trace: -trace.score)

    def _located(self, fault: Fault, face: _Face, at_mm: float = 0) -> Fault:
        place = face.name * (len(self._faces) > 1) + f" at {at_mm:.0f} mm" * (at_mm > 0)
        return fault.at(place.strip()) if place else fault
