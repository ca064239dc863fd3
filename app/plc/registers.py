"""The map of holding registers. docs/plc.md explains it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag

from app.verdict import Verdict

MAP_VERSION = 1
UNIT = 1
PLC_WORDS = 8
STATION_START, STATION_WORDS = 100, 12
CONTROL, POSITION_LOW, RESULT_NUMBER = 1, 7, 105
LAST_WORD = 0xFFFF

_VERDICTS = (None, Verdict.PASS, Verdict.REJECT, Verdict.UNINSPECTED)


class Control(IntFlag):
    PRESENT = 1
    CLEAR_FAULT = 2


class Bits(IntFlag):
    ONLINE = 1 << 0
    READY = 1 << 1
    BUSY = 1 << 2
    RESULT_VALID = 1 << 3
    PASS = 1 << 4
    FAULT = 1 << 5
    OVERRUN = 1 << 6
    SIMULATED = 1 << 7
    SHADOW = 1 << 8


@dataclass(frozen=True)
class PlcBlock:
    heartbeat: int = 0
    control: int = 0
    acknowledged: int = 0
    recipe: int = 0
    part_id: int = 0
    position_mm: int = 0

    @staticmethod
    def of(words: Sequence[int]) -> "PlcBlock":
        return PlcBlock(*words[:4], _joined(*words[4:6]), _joined(*words[6:8]))  # type: ignore[call-arg]

    def words(self) -> list[int]:
        single = [self.heartbeat & LAST_WORD, int(self.control), self.acknowledged, self.recipe]
        return [*single, *_split(self.part_id), *_split(self.position_mm)]


@dataclass(frozen=True)
class StationBlock:
    heartbeat: int
    bits: Bits
    fault: int
    recipe: int
    number: int = 0
    part_id: int = 0
    verdict: Verdict | None = None
    defect_count: int = 0
    worst_class: int = 0
    reason: int = 0

    @staticmethod
    def of(words: Sequence[int]) -> "StationBlock":
        _, heartbeat, bits, fault, recipe, number, high, low, verdict, count, worst, reason = words
        result = (number, _joined(high, low), _VERDICTS[verdict], count, worst, reason)
        return StationBlock(heartbeat, Bits(bits), fault, recipe, *result)

    def words(self) -> list[int]:
        return [
            *(
                MAP_VERSION,
                self.heartbeat & LAST_WORD,
                int(self.bits),
                int(self.fault),
                self.recipe,
            ),
            *(self.number, *_split(self.part_id), _VERDICTS.index(self.verdict)),
            *(min(self.defect_count, LAST_WORD), self.worst_class, int(self.reason)),
        ]


def _split(value: int) -> tuple[int, int]:
    return value >> 16 & LAST_WORD, value & LAST_WORD


def _joined(high: int, low: int) -> int:
    return high << 16 | low
