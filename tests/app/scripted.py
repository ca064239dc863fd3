"""A source and a detector back end that misbehave on cue."""

import os
import time
from dataclasses import dataclass

from camera.frame import Frame
from models import Detections, Detector
from models.errors import DetectionError
from models.inference.manifest import Manifest
from tests.pictures import metal

CUES = ("clean", "defect", "trace", "raise", "not finite", "crash", "hang")


def frame(part_id, cue="clean", index=0, last=True):
    """The cue travels in the first pixel, so it reaches the detector's own process."""
    image = metal(seed=[*part_id.encode(), index])
    image[0, 0, 0] = CUES.index(cue)
    return Frame(part_id, index, last, image)


@dataclass
class ScriptedSource:
    script: object
    kind = "replay"

    def frames(self):
        yield from self.script


class _Backend:
    description = "scripted device"

    def run(self, image, plan, floor):
        match cue := CUES[image[0, 0, 0]]:
            case "raise":
                raise RuntimeError("out of memory")
            case "not finite":
                raise DetectionError("the network's output is not finite")
            case "crash":
                os._exit(1)
            case "hang":
                time.sleep(600)
        score = {"defect": 0.9, "trace": 0.2}.get(cue)
        seen = Detections.of([100, 100, 140, 120], [score], [0]) if score else Detections.of()
        return [seen, *[Detections.of()] * len(plan.tiles)]


def load_scripted(path, device):
    if path and not path.exists():
        raise FileNotFoundError(f"{path.name} is gone")
    return Detector(Manifest("scripted", ["<b>dent"], 640, [0.5]), _Backend(), "scripted model")
