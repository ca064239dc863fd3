"""A source and a detector back end that misbehave on cue."""

import os
import time
from dataclasses import dataclass

from camera.frame import Begin, End, Frame, Layout
from models import Detections, Detector
from models.errors import DetectionError
from models.inference.manifest import Manifest
from tests.pictures import metal

CUES = ("clean", "defect", "trace", "raise", "not finite", "crash", "hang", "slow")


def cued(image, cue):
    """The cue travels in the first pixel, so it reaches the detector's own process."""
    image[0, 0] = CUES.index(cue)
    return image


def profile(part_id, *cues):
    """A frame for each cue, laid end to end."""
    key, cues = hash((part_id, cues)), cues or ["clean"]
    frames = [Frame(key, "top", cued(metal(n), cue), 640 * n) for n, cue in enumerate(cues)]
    return [Begin(key, part_id), *frames, End(key, 64 * len(cues))]


@dataclass
class ScriptedSource:
    script: object
    layout = Layout("replay", {"top": 0.1})

    def events(self):
        yield from self.script


class _Backend:
    description = "scripted device"

    def run(self, image, plan, floor):
        match cue := dict(enumerate(CUES)).get(image[0, 0, 0]):
            case "raise":
                raise RuntimeError("out of memory")
            case "not finite":
                raise DetectionError("the network's output is not finite")
            case "crash":
                os._exit(1)
            case "hang" | "slow":
                time.sleep(600 if cue == "hang" else 0.5)
        score = {"defect": 0.9, "trace": 0.2}.get(cue)
        seen = Detections.of([100, 100, 140, 120], [score], [0]) if score else Detections.of()
        return [seen, *[Detections.of()] * len(plan.tiles)]


def load_scripted(path, device):
    """A model file holds the name of its one class."""
    if path and not path.exists():
        raise FileNotFoundError(f"{path.name} is gone")
    name = (path and path.read_text()) or "<b>dent"
    return Detector(Manifest("scripted", [name], 640, [0.5]), _Backend(), f"model of {name}")
