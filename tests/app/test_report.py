import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

from models.inference.loading import STARTER_MODEL, load_network
from models.training.report.heat_maps import grad_cam
from tests.pictures import metal, save

HOSTILE = "<script>$脏点&"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def data(tmp_path):
    """A hit, a miss of a class that the model lacks, a false mark, and a clean frame."""
    root = tmp_path / "data"
    spot = "0.3125 0.625 0.04 0.05"
    for number, (spots, row) in enumerate([(1, f"0 {spot}"), (0, f"1 {spot}"), (1, ""), (0, "")]):
        save(root / "val" / f"a&b {number}.png", metal(number, spots=[(200, 300)] * spots))
        (root / "val" / f"a&b {number}.txt").write_text(row)
    (root / "classes.txt").write_text(f"dirt_spot\n{HOSTILE}\n", "utf-8")
    return root


def test_two_models_are_scored_side_by_side_in_one_file_that_needs_no_other(
    alusight, data, tmp_path
):
    alusight("model", "export", STARTER_MODEL, "--out", "same.onnx")
    scores = alusight.json(
        "evaluate", STARTER_MODEL, "same.onnx", data, "--json", "--report", "r.html"
    )
    for figures in scores:
        keys = (
            "precision",
            "recall",
            "found_rate",
            "defective_frames_passed",
            "clean_frames_rejected",
        )
        assert [figures[key] for key in keys] == [0.5, 0.5, 0.5, 1, 1]
        assert [size["labelled"] for size in figures["sizes"].values()] == [2, 0, 0]
        assert figures["frames_per_second"] > 0
    page = Page((tmp_path / "r.html").read_text("utf-8"))
    assert "script" not in page.tags
    assert all(link.startswith("data:image/") for link in page.links)
    for words in (
        HOSTILE,
        "a&b 1.png",
        "a&b 2.png",
        "same.onnx",
        "Grad-CAM: found",
        "no gradients",
    ):
        assert words in page.text
    charts = [base64.b64decode(link.partition(",")[2]) for link in page.links if "svg" in link[:20]]
    texts = ["".join(ElementTree.fromstring(chart).itertext()) for chart in charts]
    assert (len(charts), sum(HOSTILE in text for text in texts)) == (7, 4)


def test_the_commands_print_tables_and_the_check_fails_on_an_error(alusight, data):
    assert re.search(
        r"dirt_spot +1 +50\.0 +100\.0", alusight("evaluate", STARTER_MODEL, data).stdout
    )
    assert "Format: yolo. Images: 4 (4 val). Boxes: 2." in alusight("dataset", "check", data).stdout
    (data / "val" / "a&b 3.png").write_bytes(b"\x89PNG")
    [found] = alusight.json("dataset", "check", data, "--json", status=1)
    assert (found["classes"], found["problems"][0]["kind"]) == (
        ["dirt_spot", HOSTILE],
        "damaged image",
    )


def test_grad_cam_is_hottest_on_the_defect():
    network, manifest = load_network(STARTER_MODEL)
    view, box = metal(0, (640, 640), [(200, 400)]), np.array([185, 385, 215, 415], np.float32)
    score, heat = grad_cam(network, view, box, manifest.classes.index("dirt_spot"))
    assert score > 0.6
    assert np.unravel_index(heat.argmax(), heat.shape) == pytest.approx((400, 200), abs=16)
