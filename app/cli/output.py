"""Results go to standard output and everything else to standard error, so JSON stands alone."""

import json
import sys


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def emit_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False), flush=True)
