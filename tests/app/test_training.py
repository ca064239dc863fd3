"""`alusight train` and `alusight evaluate`, on a small drawn data set."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from app.simulated_labels import simulation_for
from models import load_detector
from models.errors import ModelError
from models.inference.loading import STARTER_MODEL
from models.training import fitting, packaging
from models.training.dataset import read_split
from models.training.sampling import CropSampler
from models.training.trainer import Settings, train_model
from tests.pictures import metal, save

WH = (256, 192)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Rings, a class that the starter model has never seen."""
    root = tmp_path_factory.mktemp("数据")
    rng = np.random.default_rng(0)
    for number, split in enumerate(["train"] * 16 + ["val"] * 6):
        x, y = rng.integers(30, np.subtract(WH, 30)).tolist()
        image = cv2.circle(metal(number, WH), (x, y), 18, (230, 230, 230), 4)
        save(root / "images" / split / f"{number}.png", image)
        labels = root / "labels" / split / f"{number}.txt"
        labels.parent.mkdir(parents=True, exist_ok=True)
        labels.write_text(f"0 {x / WH[0]} {y / WH[1]} {40 / WH[0]} {40 / WH[1]}\n")
    (root / "data.yaml").write_text("train: images/train\nval: images/val\nnames: [ring]\n")
    return root


def test_train_learns_a_new_class_and_evaluate_scores_it(alusight, data, tmp_path):
    options = ("--from", STARTER_MODEL, "--imgsz", 128, "--epochs", 50)
    trained = alusight("train", data, "--out", "ring.alusight", *options)
    assert "Training on 14 frames, with 2 set aside" in trained.stderr
    assert "Training: 50%" in trained.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["ring.alusight"]
    [figures] = alusight.json("evaluate", "ring.alusight", data, "--json")
    assert (figures["frames"], figures["found_rate"]) == (6, 1)
    assert figures["classes"]["ring"]["ap50"] == figures["map50"] > 0.8
    assert figures["false_marks_per_frame"] < 0.5


def test_evaluate_refuses_data_of_other_classes(alusight, data):
    assert (
        "(ring) are none of the model's"
        in alusight("evaluate", STARTER_MODEL, data, status=2).stderr
    )


class Watcher:
    def __init__(self, interrupt_at=None):
        self.notes, self.done, self._interrupt_at = [], [], interrupt_at

    def note(self, message):
        self.notes.append(message)

    def step(self, done, loss):
        self.done.append(done)
        if len(self.done) == self._interrupt_at:
            raise KeyboardInterrupt


def test_a_run_resumes_and_falls_back_to_float_where_int8_disagrees(data, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "_CHECKPOINT_EVERY_S", 0)
    monkeypatch.setattr(packaging, "agreement", lambda *_: 0.5)
    split, out = read_split(data, "train"), tmp_path / "model"
    settings = Settings(128, None, 2, start_from=STARTER_MODEL)
    with pytest.raises(KeyboardInterrupt):
        train_model(split, settings, out, "cpu", Watcher(interrupt_at=4))
    with pytest.raises(ModelError, match="other data or settings"):
        train_model(split, replace(settings, seed=1), out, "cpu", Watcher())
    resumed = Watcher()
    train_model(split, settings, out, "cpu", resumed)
    assert resumed.done == [4 / 6, 5 / 6]
    assert any("INT8 is not used" in note for note in resumed.notes)
    assert load_detector(out, "cpu").device.endswith("FP32")


def test_simulated_classes_join_the_data_sets_by_name(data):
    simulation = simulation_for(["ring", "scratch"], 0.5)
    assert (simulation.names[:2], len(simulation.names)) == (["ring", "scratch"], 7)
    sampler = CropSampler(read_split(data, "train").examples, WH[0] * WH[1], 128, simulation)
    batches = sampler.batches(np.random.default_rng(0), 1 << 30)
    seen = {
        class_id for _ in range(4) for crop in next(batches) for class_id in crop.labels.class_id
    }
    assert seen == set(range(7))
