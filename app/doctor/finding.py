"""What one check found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "warning", "fault"]
    text: str
    fix: str = ""

    def __str__(self) -> str:
        line = f"{self.status:<8}{self.check:<10} {' '.join(self.text.split())}"
        return line + f"\n{'':<19}Fix: {self.fix}" * bool(self.fix)
