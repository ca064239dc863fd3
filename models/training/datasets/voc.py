"""Pascal VOC: an XML file for each image."""

from pathlib import Path
from xml.etree import ElementTree

from models.training.datasets.entry import BadLabel, Box, Entry, read_bytes, stated_size

_SIDES = ("xmin", "ymin", "xmax", "ymax")


def read_voc(file: Path) -> Entry:
    """Sides are taken as written. VOC counts from 1, but most writers do not."""
    entry = Entry(file)
    with entry.reading():
        try:
            root = ElementTree.fromstring(read_bytes(file))
        except (ElementTree.ParseError, LookupError) as error:
            raise BadLabel(f"not valid XML in UTF-8: {error}") from error
        if root.tag != "annotation":
            raise BadLabel(f"not Pascal VOC: it starts with <{root.tag}>, not <annotation>")
        entry.image_name = root.findtext("filename", "").strip()
        entry.stated_wh = stated_size(root.findtext("size/width"), root.findtext("size/height"))
        for number, thing in enumerate(root.iter("object"), 1):
            with entry.reading(f"object {number}: "):
                sides = [thing.findtext(f"bndbox/{side}") for side in _SIDES]
                if None in sides:
                    raise KeyError(f"bndbox/{_SIDES[sides.index(None)]}")
                x0, y0, x1, y1 = (float(side or "") for side in sides)
                entry.boxes.append(Box(thing.findtext("name", "").strip(), (x0, y0, x1, y1)))
    return entry
