"""Opens a model file of any kind on the fastest path that agrees with its float model.

Heavy libraries are imported where they are needed: the CPU path runs without PyTorch, and the
CUDA path without OpenVINO or OpenCV.
"""

import ctypes
import hashlib
import io
import logging
import os
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from models.errors import DetectionError, ModelError
from models.inference.backend import Backend, read_cells
from models.inference.detector import Detector
from models.inference.manifest import ONNX_ARCH, STOCK_ARCH, Manifest
from models.inference.model_file import MAX_BYTES, ModelFile
from models.inference.probe import Probe
from models.networks.architecture import Architecture

if TYPE_CHECKING:
    import openvino as ov

    from models.networks.network import Network

STARTER_MODEL = Path(__file__).parents[1] / "weights" / "starter.alusight"
DEVICES = ("auto", "cpu", "cuda")

_Paths = Iterator[tuple[str, Callable[[], Backend]]]
"""Ways to run a model, by name, the fastest first. Each is prepared only if it is needed."""


class Opened(NamedTuple):
    """A model file of any kind."""

    manifest: Manifest
    probe: Probe
    cpu_paths: _Paths
    network: Callable[[], "Network"] | None
    """ONNX has none."""
    float_graph: Callable[[], "ov.Model"]
    weights: bytes
    """In float, as `ModelFile` keeps them."""


_log = logging.getLogger(__name__)


def load_detector(path: str | os.PathLike[str] | None = None, device: str = "auto") -> Detector:
    """Loads an Alusight model, Ultralytics `.pt` weights or ONNX; by default, the starter model.

    `device` is `auto` (the GPU where there is one), `cpu` or `cuda`. Raises `ModelError`.
    """
    file = STARTER_MODEL if path is None else Path(path)
    notices: list[str] = []
    on_gpu = use_gpu(device, notices)
    with as_model_error(file):
        data = read_model_bytes(file)
        opened = _open(data)
        backend = _first_agreeing(_paths(opened, device, on_gpu, notices), opened.probe, notices)
    for notice in notices:
        _log.warning(notice)
    model = f"{file.name} ({hashlib.sha256(data).hexdigest()[:12]})"
    return Detector(opened.manifest, backend, model, tuple(notices))


def load_network(file: Path) -> tuple["Network | None", Manifest]:
    """A model's float network. ONNX has none."""
    with as_model_error(file):
        opened = _open(read_model_bytes(file))
        return opened.network() if opened.network else None, opened.manifest


def open_model(file: Path) -> Opened:
    with as_model_error(file):
        return _open(read_model_bytes(file))


@contextmanager
def as_model_error(file: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each parser has its own exceptions for a file that it cannot take
        cause = (
            error.strerror if isinstance(error, OSError) and error.strerror else _one_line(error)
        )
        raise ModelError(f"cannot load the model {file}: {cause}") from error


def _open(data: bytes) -> Opened:
    if _is_zip(data):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            ours = ModelFile.is_in(archive)
            opened = _open_ours(ModelFile.read(archive)) if ours else _open_stock(data)
    else:
        opened = _open_onnx(data)
    _check_scores(opened.probe, opened.manifest)
    return opened


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:300] or type(error).__name__


def use_gpu(device: str, notices: list[str]) -> bool:
    """Resolves `auto`, and adds to `notices` if a card must go unused."""
    if device not in DEVICES:
        raise ModelError(f"the device must be one of {', '.join(DEVICES)}, not {device!r}")
    if device == "cpu" or (device == "auto" and not _has_nvidia_card()):
        return False
    import torch

    if torch.cuda.is_available():
        return True
    cause = f"PyTorch {torch.__version__} finds no CUDA device"
    if device == "cuda":
        raise ModelError(f"the device 'cuda' was asked for, but {cause}")
    notices.append(
        f"The NVIDIA card is not used: {cause}. Install a CUDA build that suits its driver."
    )
    return False


def _has_nvidia_card() -> bool:
    """Asks the driver, which takes milliseconds where importing PyTorch takes seconds."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return bool(driver.cuInit(0) == 0)


def read_model_bytes(file: Path) -> bytes:
    if file.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_BYTES >> 20} MiB")
    return file.read_bytes()


def _is_zip(data: bytes) -> bool:
    """Raises if it is one that would fill the memory."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES >> 20} MiB")
    return True


def _open_ours(model: ModelFile) -> Opened:
    manifest = model.manifest
    foreign = manifest.arch in (STOCK_ARCH, ONNX_ARCH)
    architecture = None if foreign else Architecture.named(manifest.arch)

    def network() -> "Network":
        if architecture is None:
            from models.networks.stock import read_stock

            if not _is_zip(model.weights):
                raise ValueError("its float weights are not Ultralytics weights")
            return read_stock(model.weights)[0]
        from safetensors.torch import load

        built = architecture.build(len(manifest.classes))
        built.load_state_dict(load(model.weights))
        return built.eval()

    def float_graph() -> "ov.Model":
        if manifest.arch == ONNX_ARCH:
            return _open_onnx(model.weights).float_graph()
        return _graph_of(network(), manifest)

    def cpu_paths() -> _Paths:
        from models.inference.cpu import CpuBackend, read_graph

        graph = read_graph(model.cpu_xml, model.cpu_bin)
        if graph.output().partial_shape[1] != 4 + len(manifest.classes):
            raise ValueError("its classes do not match its network")
        if graph.is_dynamic() != manifest.shared_tiles:
            raise ValueError("its `shared_tiles` does not match its network")
        stored = manifest.cpu_precision
        yield f"The stored {stored} graph", partial(CpuBackend, graph, stored)
        yield "FP32", partial(CpuBackend, float_graph(), "FP32")

    if_any = None if manifest.arch == ONNX_ARCH else network
    return Opened(manifest, model.probe, cpu_paths(), if_any, float_graph, model.weights)


def _open_stock(data: bytes) -> Opened:
    from models.inference.cuda import CudaBackend
    from models.networks.stock import read_stock

    network, manifest = read_stock(data)
    probe = Probe.answered_by(CudaBackend(network, "cpu", fast=False), manifest.tile_px)
    graph = partial(_graph_of, network, manifest)
    return Opened(manifest, probe, _float_cpu_paths(graph), lambda: network, graph, data)


def _open_onnx(data: bytes) -> Opened:
    from models.inference.cpu import CpuBackend
    from models.inference.onnx_file import read_onnx

    graph, read, manifest = read_onnx(data)
    reference = CpuBackend(graph, "FP32", read)
    probe = Probe.answered_by(reference, manifest.tile_px)
    if read is read_cells:
        return Opened(manifest, probe, _float_cpu_paths(lambda: graph), None, lambda: graph, data)

    # A ranking reorders with every rounding, so bf16 or INT8 could not be checked against it.
    def refuse() -> "ov.Model":
        raise ValueError("an end-to-end export runs in FP32 only; use its .pt weights")

    return Opened(manifest, probe, iter([("FP32", lambda: reference)]), None, refuse, data)


def _graph_of(network: "Network", manifest: Manifest) -> "ov.Model":
    from models.inference.conversion import to_graph

    return to_graph(network, manifest.tile_px, manifest.shared_tiles)


def _paths(opened: Opened, device: str, on_gpu: bool, notices: list[str]) -> _Paths:
    if on_gpu and opened.network:
        from models.inference.cuda import CudaBackend

        network = opened.network()
        yield "FP16 on the GPU", partial(CudaBackend, network, "cuda", fast=True)
        yield "FP32 on the GPU", partial(CudaBackend, network, "cuda", fast=False)
    elif device == "cuda":
        raise ValueError("ONNX runs on the CPU only")
    elif on_gpu:
        notices.append("The GPU is not used: ONNX runs on the CPU only.")
    if device != "cuda":
        yield from opened.cpu_paths


def _float_cpu_paths(float_graph: Callable[[], "ov.Model"]) -> _Paths:
    from models.inference.cpu import CpuBackend, has_bf16

    graph = float_graph()
    for precision in ["BF16", "FP32"] if has_bf16() else ["FP32"]:
        yield precision, partial(CpuBackend, graph, precision)


def _check_scores(probe: Probe, manifest: Manifest) -> None:
    answer = probe.expected
    if not len(answer) or answer.score.max() > 1 or answer.class_id.max() >= len(manifest.classes):
        raise ValueError("its output is not boxes with scores from 0 to 1 for its classes")


def _first_agreeing(paths: _Paths, probe: Probe, notices: list[str]) -> Backend:
    problem = None
    for name, make in paths:
        try:
            backend = make()
            problem = probe.disagreement(backend)
        except (RuntimeError, DetectionError) as error:
            problem = _one_line(error)
        if problem is None:
            return backend
        notices.append(f"{name} is not used, as it fails the probe: {problem}.")
    raise ValueError(f"it fails its own probe frame: {problem}")
