"""Both papers' networks, from training to the station, through the commands."""

from dataclasses import replace

import numpy as np
import openvino as ov
import pytest
import torch

from models import load_detector
from models.inference.cuda import CudaBackend
from models.inference.loading import load_network
from models.inference.probe import Probe
from models.inference.tiling import plan_tiles
from models.training import fitting
from models.training.datasets.splits import read_split
from models.training.trainer import Settings, train_model
from tests.app.rings import Watcher, ring_set

SIDE = 96


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return ring_set(tmp_path_factory.mktemp("rings"), (SIDE, SIDE), train=8, val=2)


@pytest.fixture(scope="module", params=["yolo-al", "mch-yolov12n"])
def model(request, data, tmp_path_factory):
    """Interrupted once, and resumed."""
    file = tmp_path_factory.mktemp("model") / "paper.alusight"
    split, resumed = read_split(data, "train"), Watcher()
    settings = Settings(SIDE, None, 100, arch=request.param, preset="memorise")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitting, "_CHECKPOINT_EVERY_S", 0)
        with pytest.raises(KeyboardInterrupt):
            train_model(split, settings, file, "cpu", Watcher(interrupt_at=2))
    train_model(split, settings, file, "cpu", resumed)
    assert resumed.done[0] == 2 / 100
    return file


def test_it_has_learnt_its_images_and_rejects_them_in_the_station(alusight, model, data):
    [figures] = alusight.json("evaluate", model, data, "--split", "train", "--json")
    assert figures["map50"] > 0.9
    replay = ("--replay", data / "images" / "train", "--data-dir", ".")
    alusight("run", "--headless", *replay, "--set", f"detector.model={model}")
    assert [record["verdict"] for record in alusight.json("log", "--data-dir", ".")] == [
        "reject"
    ] * 8


def test_every_back_end_and_batch_size_gives_the_same_answer(alusight, model, data, tmp_path):
    alusight("model", "export", model, "--out", "paper.onnx")
    network, manifest = load_network(model)
    images = [example.load().image for example in read_split(data, "train").examples[:3]]
    rgb = torch.from_numpy(np.stack(images)).flip(-1).permute(0, 3, 1, 2) / 255
    onnx = ov.Core().compile_model(
        tmp_path / "paper.onnx", "CPU", {"INFERENCE_PRECISION_HINT": "f32"}
    )
    with torch.no_grad():
        alone = torch.cat([network(one[None]) for one in rgb]).numpy()
        for answer in (network(rgb).numpy(), onnx(rgb.contiguous().numpy())[0]):
            assert np.allclose(answer, alone, rtol=1e-3, atol=1e-3)

    exact = CudaBackend(network, "cpu", fast=False)
    assert (
        Probe.answered_by(exact, SIDE).disagreement(CudaBackend(network, "cpu", fast=True)) is None
    )
    shipped, exported = load_detector(model, "auto"), load_detector(tmp_path / "paper.onnx", "cpu")
    assert replace(exported.manifest, cpu_precision="") == replace(manifest, cpu_precision="")
    assert len(exact.run(images[0], plan_tiles((SIDE, SIDE), SIDE), 0)[0]) == alone.shape[2]
    expected = replace(shipped, backend=exact).detect(images[0])
    for detector in (shipped, exported):
        assert detector.detect(images[0]).xyxy[0] == pytest.approx(expected.xyxy[0], abs=3)
    sizes = [alusight.json("model", "info", file, "--json")[0] for file in (model, "paper.onnx")]
    assert sizes[1]["arch"] == sizes[0]["arch"] == manifest.arch
    assert sizes[1]["gflops"] == pytest.approx(sizes[0]["gflops"], rel=0.15)
