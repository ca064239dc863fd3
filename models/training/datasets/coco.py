"""COCO: one JSON file for many images."""

import re
from pathlib import Path
from typing import Any

from models.training.datasets.entry import BadLabel, Box, Entry, split_named, stated_size


def read_coco(file: Path, content: dict[str, Any]) -> tuple[list[Entry], list[str]]:
    """The entries, and the classes in the order of their ids."""
    whole = Entry(file)
    entries: dict[Any, Entry] = {}
    names: dict[Any, str] = {}
    split = split_named(file.stem, *re.findall(r"(train|val|test)\d*$", file.stem))
    with whole.reading():
        for category in sorted(content["categories"], key=lambda category: category["id"]):
            if category["id"] in names:
                raise BadLabel(f"two categories have the id {category['id']}")
            names[category["id"]] = str(category["name"]).strip()
        for image in content["images"]:
            if image["id"] in entries:
                raise BadLabel(f"two images have the id {image['id']}")
            size = stated_size(image.get("width"), image.get("height"))
            entries[image["id"]] = Entry(
                file, str(image["file_name"]), stated_wh=size, shares_source=True, split=split
            )
        for number, annotation in enumerate(content["annotations"], 1):
            if (entry := entries.get(annotation["image_id"])) is None:
                whole.error("bad label", f"annotation {number} is for an image that is not listed")
                continue
            with entry.reading(f"annotation {number}: "):
                x, y, width, height = map(float, annotation["bbox"])
                if (name := names.get(class_id := annotation["category_id"])) is None:
                    entry.error("unknown class", f"category id {class_id} is not listed")
                else:
                    entry.boxes.append(Box(name, (x, y, x + width, y + height)))
        return [*entries.values(), *[whole] * bool(whole.problems)], list(names.values())
    for entry in entries.values():  # half-read, so their labels may be incomplete
        entry.error("bad label", "its labels could not be read to the end")
    return [whole, *entries.values()], []
