"""A PLC and its conveyor, for commissioning. It does what docs/plc.md asks of a real one."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from app.errors import PlcError
from app.plc.client import Client
from app.plc.registers import (
    STATION_START,
    STATION_WORDS,
    UNIT,
    Bits,
    Control,
    PlcBlock,
    StationBlock,
)
from camera.faults import Reason

_SCAN_S = 0.01


@dataclass(frozen=True)
class Conveyor:
    length_mm: float
    gap_mm: float
    speed_mm_s: float


class PlcSimulator:
    def __init__(self, host: str, port: int, conveyor: Conveyor, recipe: int = 0) -> None:
        self._client, self.conveyor = Client(host, port, UNIT, timeout_s=2), conveyor
        self._scanned_at, self._position_mm = time.monotonic(), 0.0
        self.outputs = PlcBlock(recipe=recipe)
        self.station = StationBlock(0, Bits(0), 0, 0)

    def scan(self, until_mm: float | None) -> StationBlock | None:
        """One cycle, with the belt running up to `until_mm` or standing. Gives any new result."""
        time.sleep(max(self._scanned_at + _SCAN_S - time.monotonic(), 0))
        before, self._scanned_at = self._scanned_at, time.monotonic()
        if until_mm is not None:
            travel_mm = self.conveyor.speed_mm_s * (self._scanned_at - before)
            self._position_mm = min(self._position_mm + travel_mm, until_mm)
        return self._exchange()

    def move(self, distance_mm: float) -> Iterator[StationBlock]:
        until_mm = self._position_mm + distance_mm
        while self._position_mm < until_mm:
            yield from filter(None, [self.scan(until_mm)])

    def sense(self, part_id: int | None) -> Iterator[StationBlock]:
        """A part's leading end reaches the sensor or, with None, its trailing end does."""
        if part_id is None:
            self.outputs = replace(self.outputs, control=0)
        else:
            self.outputs = replace(self.outputs, control=Control.PRESENT, part_id=part_id)
        yield from filter(None, [self._exchange()])

    def wait_until_ready(self, patience_s: float) -> Iterator[StationBlock]:
        give_up_at = time.monotonic() + patience_s
        while Bits.READY not in self.station.bits:
            if time.monotonic() > give_up_at:
                fault = Reason(self.station.fault)
                raise PlcError(f"the station is not ready: fault {fault:d}, {fault.name.lower()}")
            yield from filter(None, [self.scan(None)])

    def run(self, part_ids: range, patience_s: float) -> Iterator[StationBlock]:
        """Sends the parts, each once the station is ready, and yields every result."""
        last_answered = False
        for result in self._send(part_ids, patience_s):
            last_answered |= result.part_id == part_ids[-1]
            yield result
        give_up_at = time.monotonic() + patience_s
        while not last_answered and time.monotonic() < give_up_at:
            if late := self.scan(float("inf")):
                last_answered = late.part_id == part_ids[-1]
                yield late

    def close(self) -> None:
        self._client.close()

    def _send(self, part_ids: range, patience_s: float) -> Iterator[StationBlock]:
        for part_id in part_ids:
            yield from self.wait_until_ready(patience_s)
            yield from self.move(self.conveyor.gap_mm)
            yield from self.sense(part_id)
            yield from self.move(self.conveyor.length_mm)
            yield from self.sense(None)

    def _exchange(self) -> StationBlock | None:
        self._write()
        self.station = station = StationBlock.of(self._client.read(STATION_START, STATION_WORDS))
        if Bits.RESULT_VALID not in station.bits or station.number == self.outputs.acknowledged:
            return None
        self.outputs = replace(self.outputs, acknowledged=station.number)
        self._write()
        return station

    def _write(self) -> None:
        beat, position_mm = self.outputs.heartbeat + 1, round(self._position_mm)
        self.outputs = replace(self.outputs, heartbeat=beat, position_mm=position_mm)
        self._client.write(0, self.outputs.words())
