"""Why a profile does not pass. The numbers reach the PLC and the records, so they never change."""

from dataclasses import dataclass
from enum import IntEnum


class Reason(IntEnum):
    NONE = 0

    DEFECT = 1
    TOO_LARGE = 2
    TOO_MANY = 3
    NO_RULE = 4

    FRAME_LOST = 10
    FRAME_INCOMPLETE = 11
    DARK = 12
    BLOWN_OUT = 13
    FROZEN = 14
    UNLIKE_TAUGHT = 15
    BLURRED = 16
    GAP = 17
    CUT_SHORT = 18
    LENGTH = 19

    CAMERA = 20
    DETECTOR = 21
    QUEUE_FULL = 22
    STORE = 23
    RECIPE = 24
    UNTAUGHT = 25
    PLC_SILENT = 26
    POSITION = 27
    PART_ID = 28
    CHECK_BAR = 29

    LATE = 30
    RESTARTED = 31
    SIMULATED = 32


@dataclass(frozen=True)
class Fault:
    reason: Reason
    text: str

    def at(self, place: str) -> "Fault":
        return Fault(self.reason, f"{place}: {self.text}")


class CameraError(Exception):
    """A camera cannot be found or reached, or has stopped delivering. It may come back."""


class SettingError(CameraError):
    """The camera or its producer cannot work as configured, so trying again will not help."""
