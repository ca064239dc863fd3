"""Turns the PLC's writes into ordered events, and notices when they stop."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from app.plc.registers import CONTROL, PLC_WORDS, POSITION_LOW, Control, PlcBlock
from camera.faults import Fault, Reason

SILENT = Fault(Reason.PLC_SILENT, "the PLC's heartbeat is silent; check the PLC and its cable")
_STANDSTILL_S = 0.5
_WRAP = 1 << 32


@dataclass(frozen=True)
class PlcWrite:
    at: float
    present: bool | None
    """None until it is known, as after a restart: a profile may be half way past the sensor."""
    part_id: int = 0
    recipe: int = 0
    position_mm: float | None = None
    """Without wraps. None where this write says nothing new about it."""


@dataclass(frozen=True)
class PlcSilence:
    at: float


Listener = Callable[[PlcWrite | PlcSilence], None]


class Inputs:
    def __init__(self, timeout_s: float, listener: Listener) -> None:
        self._timeout_s, self._listener = timeout_s, listener
        self._words = [0] * PLC_WORDS
        self.block = PlcBlock()
        self.ever_heard = False
        self._beat_at = self._position_at = -math.inf
        self._alive_since: float | None = None
        self._control_known = False
        self._position_mm = 0

    @property
    def in_step(self) -> bool:
        """Whether the start of a profile would be recognised for what it is."""
        return self._alive_since is not None and self._control_known

    @property
    def alive(self) -> bool:
        return self._alive_since is not None

    def write(self, at: float, address: int, values: Sequence[int]) -> None:
        self.tick(at)
        before, written = self.block, range(address, address + len(values))
        self._words[written.start : written.stop] = values
        self.block = block = PlcBlock.of(self._words)
        if block.heartbeat != before.heartbeat:
            self.ever_heard, self._beat_at = True, at
            self._alive_since = at if self._alive_since is None else self._alive_since
        self._control_known |= CONTROL in written
        step_mm = (block.position_mm - before.position_mm + _WRAP // 2) % _WRAP - _WRAP // 2
        self._position_mm += step_mm
        if self._alive_since is None:
            return
        # A PLC that writes only changes has had time to mention a profile by now.
        self._control_known |= at - self._alive_since >= self._timeout_s
        fresh = POSITION_LOW in written or at - self._position_at > _STANDSTILL_S
        self._position_at = at if fresh else self._position_at
        present = bool(block.control & Control.PRESENT) if self._control_known else None
        position_mm = self._position_mm if fresh else None
        self._listener(PlcWrite(at, present, block.part_id, block.recipe, position_mm))

    def tick(self, now: float) -> None:
        if self._alive_since is not None and now - self._beat_at > self._timeout_s:
            self._alive_since, self._control_known = None, False
            self._listener(PlcSilence(now))
