"""What is decided about a profile."""

from dataclasses import dataclass
from enum import StrEnum

from camera.faults import Reason


class Verdict(StrEnum):
    PASS = "pass"
    REJECT = "reject"
    UNINSPECTED = "uninspected"


@dataclass(frozen=True)
class Grade:
    verdict: Verdict
    reason: str
    code: Reason = Reason.NONE
    defect_count: int = 0
    """Those that the recipe neither ignores nor trims."""
    worst_class: int = 0
    """Of the deciding defect: its place among the model's classes, from 1."""


def and_more(more: int, noun: str) -> str:
    return f", and {more} more {noun}{'s' * (more > 1)}" if more > 0 else ""
