"""The CUDA path. Its steps run on the CPU everywhere; FP16 and CUDA graphs need a GPU."""

import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load

from models import load_detector
from models.errors import DetectionError
from models.inference import cuda
from models.inference.conversion import to_graph
from models.inference.cpu import CpuBackend
from models.inference.cuda import CudaBackend
from models.inference.loading import STARTER_MODEL
from models.inference.model_file import ModelFile
from models.inference.tiling import plan_tiles
from models.networks.alunet import AluNet
from tests.pictures import metal

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
FRAMES = [
    metal(1, (1280, 960), [(100, 100), (640, 500), (1200, 900)]),
    metal(2, (1280, 960), [(900, 200)]),
    metal(3, (320, 200), [(200, 100)]),
]


@pytest.fixture(scope="module")
def model():
    with zipfile.ZipFile(STARTER_MODEL) as archive:
        return ModelFile.read(archive)


@pytest.fixture
def network(model):
    built = AluNet(len(model.manifest.classes))
    built.load_state_dict(load(model.weights))
    return built


@pytest.fixture
def in_float(starter, network):
    return replace(starter, backend=CudaBackend(network, "cpu", fast=False))


def assert_same_defects(first, second, image):
    a, b = (
        found[np.argsort(found.xyxy[:, 0])] for found in (first.detect(image), second.detect(image))
    )
    assert len(a) > 0
    assert a.class_id.tolist() == b.class_id.tolist()
    assert a.xyxy == pytest.approx(b.xyxy, abs=3)


@pytest.mark.parametrize("shared", [False, True])
def test_every_view_matches_the_cpu_path_across_batches_and_sizes(network, monkeypatch, shared):
    monkeypatch.setattr("models.inference.peaks.FAINT_SCORE", 0)  # rounding moves faint peaks
    monkeypatch.setattr(cuda, "_MAX_BATCH", 4)
    in_torch, in_openvino = (
        CudaBackend(network, "cpu", False),
        CpuBackend(to_graph(network, 640, shared), "FP32"),
    )
    for image in FRAMES:
        plan = plan_tiles(image.shape[1::-1], 640, shared)
        given, expected = (backend.run(image, plan, 0) for backend in (in_torch, in_openvino))
        for tile, same_tile in zip(given[:-1], expected[:-1], strict=True):
            assert np.abs(tile.score - same_tile.score).max() < 0.002
            assert np.abs(tile.xyxy - same_tile.xyxy).max() < 0.5
        assert np.abs(given[-1].score - expected[-1].score).max() < 0.1  # resized without rounding


def test_fp16_passes_the_probe_and_finds_the_same_defects(model, network, in_float):
    in_half = CudaBackend(network, "cpu", fast=True)
    assert model.probe.disagreement(in_half) is None
    assert_same_defects(replace(in_float, backend=in_half), in_float, FRAMES[2])


@pytest.mark.parametrize("layer", ["logits", "log_reach"])
def test_non_finite_output_is_an_error(network, layer):
    network.get_parameter(f"{layer}.bias").data[1] = torch.nan
    with pytest.raises(DetectionError, match="not finite"):
        CudaBackend(network, "cpu", False).run(FRAMES[2], plan_tiles((320, 200), 640), 0.999)


def test_the_gpu_is_chosen_by_itself_and_needs_only_torch_timm_and_safetensors():
    program = """
import sys
sys.modules.update(dict.fromkeys(["cv2", "openvino", "pydantic", "ultralytics", "simplejpeg"]))
import numpy, torch
from models.inference import cuda, loading
asked, real = [], cuda.CudaBackend
cuda.CudaBackend = lambda net, device, fast: asked.append((device, fast)) or real(net, "cpu", False)
loading._has_nvidia_card = torch.cuda.is_available = lambda: True
loading.load_detector().detect(numpy.zeros((50, 50), "B"))
print(asked)
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program], text=True) == "[('cuda', True)]\n"
    )


@needs_gpu
def test_replayed_graphs_match_the_cpu_frame_after_frame(in_float):
    on_gpu = load_detector()
    assert (on_gpu.device[:3], on_gpu.device[-4:], on_gpu.notices) == ("GPU", "FP16", ())
    for image in FRAMES * 2:
        assert_same_defects(on_gpu, in_float, image)
