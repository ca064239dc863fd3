"""labelme, old and new: a JSON file for each image. A shape counts as the box around it."""

import base64
import json
import math
from pathlib import Path
from typing import Any

from models.training.datasets.entry import Box, Entry, read_bytes, stated_size


def read_labelme(file: Path, content: dict[str, Any]) -> Entry:
    entry = Entry(
        file, str(content.get("imagePath") or ""), embedded=bool(content.get("imageData"))
    )
    with entry.reading():
        entry.stated_wh = stated_size(content.get("imageWidth"), content.get("imageHeight"))
        for number, shape in enumerate(content["shapes"], 1):
            with entry.reading(f"shape {number}: "):
                points = [(float(x), float(y)) for x, y in shape["points"]]
                if shape.get("shape_type") == "circle":
                    (x, y), radius = points[0], math.dist(*points)
                    points = [(x - radius, y - radius), (x + radius, y + radius)]
                if not all(math.isfinite(x + y) for x, y in points):
                    raise ValueError("a point is not a number")
                xs, ys = zip(*points, strict=True)
                entry.boxes.append(
                    Box(str(shape["label"] or "").strip(), (min(xs), min(ys), max(xs), max(ys)))
                )
    return entry


def embedded_image(file: Path) -> bytes:
    return base64.b64decode(json.loads(read_bytes(file))["imageData"])
