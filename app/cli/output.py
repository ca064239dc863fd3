"""Results go to standard output and everything else to standard error, so JSON stands alone."""

import json
import sys
from collections.abc import Sequence

from camera.faults import Fault


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def say_faults(faults: Sequence[Fault]) -> None:
    say(f"Not ready: {'; '.join(fault.text for fault in faults)}." if faults else "Ready.")


def emit_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False), flush=True)
