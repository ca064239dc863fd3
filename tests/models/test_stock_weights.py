"""Ultralytics weights and their ONNX exports, checked against Ultralytics' own forward pass."""

from pathlib import Path

import numpy as np
import pytest
import torch

from models import load_detector
from models.errors import ModelError
from models.inference.cpu import CpuBackend
from models.inference.cuda import CudaBackend
from models.inference.loading import open_model
from models.inference.tiling import plan_tiles
from models.networks.architecture import Architecture
from models.networks.size import describe_file
from models.networks.stock import read_stock
from models.training.calibrating import calibrated
from models.training.datasets.example import Example
from models.training.starting import Source, take_weights
from tests.pictures import save

pytestmark = pytest.mark.filterwarnings("ignore")  # those of the ONNX exporter
SIDE = 160
NAMES = {0: "脏点", 1: "scratch"}
IMAGE = np.random.default_rng(0).integers(0, 256, (20, 20, 3), np.uint8).repeat(8, 0).repeat(8, 1)
RGB = torch.from_numpy(IMAGE).flip(-1).permute(2, 0, 1)[None] / 255


def save_weights(file, architecture, kind="DetectionModel"):
    """Random weights whose output depends on the image, saved as Ultralytics' trainer saves."""
    from ultralytics.nn import tasks

    torch.manual_seed(0)
    model = getattr(tasks, kind)(f"{architecture}.yaml", nc=2, verbose=False)
    model.names = NAMES
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
            layer.weight.data.fill_(0.3)
    with torch.no_grad():
        model.train()(torch.cat([RGB, RGB.flip(2), RGB.flip(3), 1 - RGB]))
    torch.save({"model": model.eval().half(), "train_args": {"imgsz": SIDE}}, file)
    return model.float()


def export_onnx(file, **options):
    from ultralytics import YOLO

    return YOLO(file).export(format="onnx", imgsz=SIDE, simplify=False, **options)


def cells(backend):
    return backend.run(IMAGE, plan_tiles((SIDE, SIDE), SIDE), 0)[0]


def assert_same_cells(found, model):
    with torch.no_grad():
        x, y, w, h, *scores = model(RGB)[0][0].numpy()
    assert found.score == pytest.approx(np.max(scores, axis=0), rel=0.01)
    assert found.xyxy == pytest.approx(np.c_[x - w / 2, y - h / 2, x + w / 2, y + h / 2], abs=0.5)


@pytest.fixture
def in_fp32(monkeypatch):
    monkeypatch.setattr("models.inference.cpu.has_bf16", lambda: False)


@pytest.mark.usefixtures("in_fp32")
@pytest.mark.parametrize("architecture", ["yolov8n", "yolo26n"])
def test_pt_weights_give_the_boxes_that_ultralytics_gives(tmp_path, architecture):
    file = tmp_path / "qa's 模型.PT"
    model = save_weights(file, architecture)
    model.end2end = False
    detector = load_detector(file, "cpu")
    assert (detector.names, detector.manifest.tile_px) == (list(NAMES.values()), SIDE)
    assert_same_cells(cells(detector.backend), model)
    assert_same_cells(cells(CudaBackend(read_stock(file.read_bytes())[0], "cpu", False)), model)


@pytest.mark.usefixtures("in_fp32")
@pytest.mark.parametrize("dynamic", [False, True])
def test_onnx_gives_the_boxes_that_ultralytics_gives(tmp_path, dynamic):
    model = save_weights(tmp_path / "a.pt", "yolov8n")
    detector = load_detector(export_onnx(tmp_path / "a.pt", dynamic=dynamic))
    assert detector.names == list(NAMES.values())
    assert_same_cells(cells(detector.backend), model)


def test_end_to_end_onnx_gives_the_ranking_that_ultralytics_gives(tmp_path):
    model = save_weights(tmp_path / "a.pt", "yolo26n")
    model.end2end = True
    found = cells(load_detector(export_onnx(tmp_path / "a.pt", nms=False)).backend)
    with torch.no_grad():
        best = model(RGB)[0][0, 0].tolist()
    assert [*found.xyxy[0], found.score[0], found.class_id[0]] == pytest.approx(best, rel=0.01)


def test_weights_for_another_task_are_refused(tmp_path):
    save_weights(tmp_path / "a.pt", "yolov8n-seg", "SegmentationModel")
    with pytest.raises(ModelError, match="Segment model"):
        load_detector(tmp_path / "a.pt")
    with pytest.raises(ModelError, match=r"segment model|one output"):
        load_detector(export_onnx(tmp_path / "a.pt"))


@pytest.mark.parametrize(("stock", "ours"), [("yolov8n", "yolov8n"), ("yolo12n", "yolov12n")])
def test_our_build_of_a_stock_network_takes_its_weights_whole_with_classes_by_name(
    tmp_path, stock, ours
):
    model = save_weights(tmp_path / "a.pt", stock)
    source = Source.read(tmp_path / "a.pt")
    network = source.own_architecture().build(3).eval()
    assert source.own_architecture().name == ours
    assert take_weights(network, ["new", "scratch", "脏点"], source) == 1
    with torch.no_grad():
        assert torch.allclose(network(RGB)[:, [0, 1, 2, 3, 6, 5]], model(RGB)[0], atol=1e-3)


@pytest.mark.parametrize(
    ("stock", "paper", "low", "high"),
    [("yolov8n", "yolo-al", 0.45, 0.65), ("yolo12n", "mch-yolov12n", 0.6, 0.75)],
)
def test_a_papers_network_starts_from_the_stock_layers_that_it_kept(
    tmp_path, stock, paper, low, high
):
    model = save_weights(tmp_path / "a.pt", stock)
    source, network = Source.read(tmp_path / "a.pt"), Architecture.named(paper).build(2)
    assert low < take_weights(network, list(NAMES.values()), source) < high
    assert torch.equal(network.layers[8].cv2.conv.weight, model.model[8].cv2.conv.weight)
    with pytest.raises(ModelError, match="only 0% of the network matches"):
        take_weights(Architecture.named("alunet").build(2), ["a", "b"], source)


@pytest.mark.parametrize("kind", ["pt", "onnx"])
def test_calibration_makes_an_int8_model_file_that_keeps_its_float_network(tmp_path, kind):
    weights = save_weights(source := tmp_path / "a.pt", "yolov8n")
    source = Path(export_onnx(source)) if kind == "onnx" else source
    images = [IMAGE, IMAGE[::-1], open_model(source).probe.image] * 2
    frames = [
        Example(save(tmp_path / f"{n}.png", im), np.zeros((0, 5))) for n, im in enumerate(images)
    ]
    calibrated(source, frames).write(file := tmp_path / "a.alusight")
    detector = load_detector(file, "cpu")
    assert (detector.device[-4:], detector.notices) == ("INT8", ())
    assert (detector.names, detector.manifest.tile_px) == (list(NAMES.values()), SIDE)
    assert describe_file(file)["parameters"] == describe_file(source)["parameters"]
    in_float = CpuBackend(open_model(file).float_graph(), "FP32")
    assert_same_cells(cells(in_float), weights)


def test_calibration_refuses_an_end_to_end_export(tmp_path):
    save_weights(tmp_path / "a.pt", "yolo26n")
    frames = [Example(save(tmp_path / "a.png", IMAGE), np.zeros((0, 5))) for _ in range(2)]
    with pytest.raises(ModelError, match="end-to-end export runs in FP32 only"):
        calibrated(Path(export_onnx(tmp_path / "a.pt", nms=False)), frames)
