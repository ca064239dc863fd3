"""Trains a model for a benchmark, unless an earlier run left it there."""

from pathlib import Path

from app.cli.progress import TrainingProgress
from models import Detector
from models.inference.conversion import to_graph
from models.inference.cpu import CpuBackend
from models.inference.loading import load_network
from models.training.datasets.splits import Split
from models.training.trainer import Settings, train_model


def trained(data: Split, settings: Settings, folder: Path, device: str) -> Path:
    file = folder / f"{settings.arch}-{settings.epochs}-{settings.seed}.alusight"
    if not file.exists():
        with TrainingProgress() as progress:
            train_model(data, settings, file, device, progress)
    return file


def in_float(file: Path) -> Detector:
    """So that networks are compared, and not how well each takes to INT8."""
    network, manifest = load_network(file)
    assert network is not None
    return Detector(
        manifest, CpuBackend(to_graph(network, manifest.tile_px, manifest.shared_tiles), "FP32")
    )
