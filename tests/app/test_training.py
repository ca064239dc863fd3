"""`alusight train` and `alusight evaluate`, on a small drawn data set."""

from dataclasses import replace

import numpy as np
import pytest
import timm
from safetensors.torch import save_file

from app.simulated_labels import simulation_for
from models import load_detector
from models.errors import ModelError
from models.inference.loading import STARTER_MODEL, load_network
from models.networks.alunet import BACKBONE
from models.training import calibrating, fitting, packaging, trainer
from models.training.datasets.splits import read_split
from models.training.learner import Learner
from models.training.sampling import CropSampler
from models.training.trainer import Settings, train_model
from tests.app.rings import Watcher, ring_set
from tests.pictures import metal

WH = (256, 192)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return ring_set(tmp_path_factory.mktemp("数据"), WH, train=16, val=6)


@pytest.mark.parametrize(("flags", "passes"), [((), 7), (("--shared-tiles",), 2)])
def test_train_learns_a_new_class_and_evaluate_scores_it(alusight, data, tmp_path, flags, passes):
    options = ("--from", STARTER_MODEL, "--imgsz", 128, "--epochs", 50, *flags)
    trained = alusight("train", data, "--out", "ring.alusight", *options)
    assert "Training on 14 frames, with 2 set aside" in trained.stderr
    assert "Training: 50%" in trained.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["ring.alusight"]
    assert len(load_detector(tmp_path / "ring.alusight", "cpu").plan(WH).passes) == passes
    [figures] = alusight.json("evaluate", "ring.alusight", data, "--json")
    assert (figures["frames"], figures["found_rate"]) == (6, 1)
    assert figures["classes"]["ring"]["ap50"] == figures["map50"] > 0.8
    assert figures["false_marks_per_frame"] < 0.5
    curve = alusight.json("model", "info", "ring.alusight", "--json")[0]["scores"]["training"][
        "curve"
    ]
    assert (len(curve), curve[-1]["epoch"]) == (20, 50)
    assert curve[-1]["set_aside_loss"] < curve[0]["set_aside_loss"] / 2


def test_only_alunet_shares_its_tiles(data, tmp_path):
    settings = Settings(128, None, 1, arch="yolov8n", shared_tiles=True)
    with pytest.raises(ModelError, match="only for alunet"):
        train_model(read_split(data, "train"), settings, tmp_path / "model", "cpu", Watcher())


def test_evaluate_refuses_data_of_other_classes(alusight, data):
    assert (
        "(ring) are none of the model's"
        in alusight("evaluate", STARTER_MODEL, data, status=2).stderr
    )


def test_a_run_resumes_and_falls_back_to_float_where_int8_disagrees(data, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "_CHECKPOINT_EVERY_S", 0)
    monkeypatch.setattr(packaging, "agreement", lambda *_: 0.5)
    split, out = read_split(data, "train"), tmp_path / "model"
    settings = Settings(128, None, 2, start_from=STARTER_MODEL)
    with pytest.raises(KeyboardInterrupt):
        train_model(split, settings, out, "cpu", Watcher(interrupt_at=4))
    with pytest.raises(ModelError, match="other data or settings"):
        train_model(split, replace(settings, seed=1), out, "cpu", Watcher())
    with monkeypatch.context() as another_version:
        another_version.setattr(Learner, "hold_dear_layers", lambda _: None)
        with pytest.raises(ModelError, match="another version"):
            train_model(split, settings, out, "cpu", Watcher())
    resumed = Watcher()
    train_model(split, settings, out, "cpu", resumed)
    assert resumed.done == [4 / 8, 5 / 8, 6 / 8, 7 / 8]
    assert any("INT8 is not used" in note for note in resumed.notes)
    assert load_detector(out, "cpu").device.endswith("FP32")


def test_a_run_that_was_stopped_while_calibrating_resumes_to_the_same_weights(
    data, tmp_path, monkeypatch
):
    packaged = []

    def interrupt(network, *_):
        packaged.append(network.state_dict())
        raise KeyboardInterrupt

    monkeypatch.setattr(trainer, "package", interrupt)
    settings = Settings(128, None, 1, start_from=STARTER_MODEL)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            train_model(read_split(data, "train"), settings, tmp_path / "model", "cpu", Watcher())
    first, resumed = packaged
    assert all(resumed[name].equal(first[name]) for name in first)


def test_simulated_classes_join_the_data_sets_by_name(data):
    simulation = simulation_for(["ring", "scratch"], 0.5)
    assert (simulation.names[:2], len(simulation.names)) == (["ring", "scratch"], 7)
    sampler = CropSampler(read_split(data, "train").examples, WH[0] * WH[1], 128, simulation)
    batches = sampler.batches(np.random.default_rng(0), 1 << 30)
    seen = {
        class_id for _ in range(4) for crop in next(batches) for class_id in crop.labels.class_id
    }
    assert seen == set(range(7))


def test_two_processes_share_an_epoch_offline_from_a_local_backbone_with_a_papers_preset(
    alusight, data, tmp_path
):
    backbone = timm.create_model(BACKBONE).state_dict()
    save_file(backbone, tmp_path / "backbone.safetensors")
    alusight.environment.update(
        HF_HUB_OFFLINE="1", HF_HOME=str(tmp_path / "empty"), OMP_NUM_THREADS="1"
    )
    options = ("--out", "m", "--imgsz", 64, "--epochs", 1, "--preset", "yolo-al", "--device", "cpu")
    assert "--backbone" in alusight("train", data, *options, status=2).stderr
    trained = alusight(
        "train", data, *options, "--backbone", "backbone.safetensors", "--processes", 2
    )
    assert "in 2 processes" in trained.stderr
    network, manifest = load_network(tmp_path / "m")
    steps = manifest.scores["training"]["curve"]
    assert (len(steps), steps[-1]["epoch"]) == (6, 1)  # 14 frames of 12 crops, 32 at a step
    given, kept = (
        backbone["blocks.3.0.pw_exp.conv.weight"],
        network.backbone[2][0].pw_exp.conv.weight,
    )
    assert 0 < (given - kept).abs().max() < 0.01


def test_export_calibrates_a_model_on_the_plants_frames(alusight, data, tmp_path):
    export = ("model", "export", STARTER_MODEL, "--calibrate", data, "--out")
    assert "such as m.alusight" in alusight(*export, "m.onnx", status=2).stderr
    alusight(*export, "new/m.alusight")
    ours, starter = load_detector(tmp_path / "new" / "m.alusight", "cpu"), load_detector()
    assert ours.device.endswith("INT8")
    assert ours.manifest.thresholds == starter.manifest.thresholds
    assert len(ours.detect(metal(spots=[(100, 100)]))) == 1


def test_calibration_is_refused_where_int8_loses_defects(data, monkeypatch):
    monkeypatch.setattr(calibrating, "quantise", lambda graph, *_: graph)
    monkeypatch.setattr(calibrating, "agreement", lambda *_: 0.9)
    with pytest.raises(ModelError, match="shares only 90% of its defects"):
        calibrating.calibrated(STARTER_MODEL, read_split(data, "train").examples[:2])
