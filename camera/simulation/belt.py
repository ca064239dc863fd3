"""Simulated cameras over a belt that somebody else drives, such as a PLC."""

import math
import queue
import threading
from collections import deque
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from camera.exposure import Exposure
from camera.images import Image
from camera.pixels import RawImage
from camera.simulation.line import SimulatedLine
from camera.simulation.profile import OVERLAP, KnownDefect
from camera.simulation.scene import Scene

_BARS_KEPT = 256
_TRIGGERS_KEPT = 64


@dataclass(frozen=True)
class Bar:
    """Its ends are where the belt stood when each passed the sensor."""

    part_id: int
    start_mm: float
    end_mm: float = math.inf


class BeltView:
    """One face of one product: the finish and the belt stay, and the defects follow the part id."""

    def __init__(self, line: SimulatedLine, mm_per_px: float) -> None:
        self._mm_per_px = mm_per_px
        self._line, self._noise = line, np.random.default_rng(line.seed)
        self._scene = Scene(np.random.default_rng(line.seed), line.frame_wh)
        self.width_mm = line.frame_wh[0] * mm_per_px
        self.defects = lru_cache(maxsize=8)(self._defects)

    def _defects(self, part_id: int) -> list[KnownDefect]:
        """In pixels from the leading end."""
        profile = self._line.profile(part_id, self._scene)
        return [replace(defect, x=defect.x - profile.ends_px[0]) for defect in profile.defects]

    def expose(self, centre_mm: float, bars: list[Bar]) -> Image:
        left_mm, right_mm = centre_mm - self.width_mm / 2, centre_mm + self.width_mm / 2
        seen = [bar for bar in bars if bar.start_mm < right_mm and bar.end_mm > left_mm]
        ends_px = [(self._px(bar.start_mm), self._px(min(bar.end_mm, right_mm))) for bar in seen]
        left_px = self._px(left_mm)
        image = self._scene.expose(self._noise, left_px, ends_px)
        for bar, (start_px, end_px) in zip(seen, ends_px, strict=True):
            for defect in self.defects(bar.part_id):
                metal = image[:, : end_px - left_px]
                defect.mark.draw(metal, start_px + defect.x - left_px, defect.y)
        return image

    def _px(self, mm: float) -> int:
        return round(mm / self._mm_per_px)


class SimulatedCamera:
    """Takes a frame whenever the belt has moved by most of its view, as an encoder would have it.

    A frame is delivered once all that it shows has passed the sensor, and so is known.
    """

    def __init__(self, view: BeltView, offset_mm: float, advance_mm: float | None = None) -> None:
        self._view, self._offset_mm = view, offset_mm
        self.advance_mm = advance_mm or view.width_mm * (1 - OVERLAP)
        self.read_back: dict[str, str] = {}
        self._lock = threading.Lock()
        self._bars: deque[Bar] = deque(maxlen=_BARS_KEPT)
        self._last: tuple[float, float] | None = None
        self._next_mm = 0.0
        self._taken: deque[tuple[float, float]] = deque()
        self._due: queue.Queue[tuple[float, float]] = queue.Queue()

    def move(self, at: float, position_mm: float | None, part_id: int | None) -> None:
        """Where the belt is, and which part is at the sensor. Any one thread may call it."""
        if position_mm is None:
            return
        with self._lock:
            on_sensor = bool(self._bars) and self._bars[-1].end_mm == math.inf
            if part_id is not None and not on_sensor:
                self._bars.append(Bar(part_id, position_mm))
            elif part_id is None and on_sensor:
                self._bars[-1] = replace(self._bars[-1], end_mm=position_mm)
        if (
            self._last is None
            or abs(position_mm - self._next_mm) > _TRIGGERS_KEPT * self.advance_mm
        ):
            self._last, self._next_mm = (at, position_mm - 1), position_mm
        (last_at, last_mm), self._last = self._last, (at, position_mm)
        while self._next_mm <= position_mm:
            share = (self._next_mm - last_mm) / (position_mm - last_mm)
            self._taken.append((last_at + share * (at - last_at), self._next_mm - self._offset_mm))
            self._next_mm += self.advance_mm
        while self._taken and self._taken[0][1] + self._view.width_mm / 2 <= position_mm:
            taken = self._taken.popleft()
            if self._due.qsize() < _TRIGGERS_KEPT:
                self._due.put(taken)

    def grab(self, timeout_s: float) -> Exposure | None:
        try:
            at, centre_mm = self._due.get(timeout=timeout_s)
        except queue.Empty:
            return None
        with self._lock:
            bars = list(self._bars)
        image = self._view.expose(centre_mm, bars)
        return Exposure(at, RawImage(image.reshape(-1), "BGR8", (image.shape[1], len(image))))

    def close(self) -> None:
        """There is nothing to let go of."""
