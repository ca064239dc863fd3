"""Makes a network's INT8 graph, and checks it against the float one."""

import contextlib
import io
import logging
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import openvino as ov
from numpy.random import Generator

from camera.images import Image
from models import boxes
from models.detections import Detections
from models.inference.backend import Backend
from models.inference.conversion import to_graph
from models.inference.detector import Detector
from models.inference.probe import Probe
from models.inference.tiling import plan_tiles
from models.inference.views import draw_pass
from models.networks.alunet import AluNet
from models.networks.network import Network
from models.training.datasets.example import Example
from models.training.equalising import equalised
from models.training.exact_stem import round_keeping_sums, with_full_range
from models.training.labels import LabelledFrame
from models.training.metrics import finds

_CALIBRATION_FRAMES = 80
_NEAR_THRESHOLD = 0.8
_MIN_AGREEMENT = 0.95


def calibration_frames(examples: Sequence[Example], rng: Generator) -> Iterator[LabelledFrame]:
    chosen = rng.permutation(len(examples))[:_CALIBRATION_FRAMES]
    return (examples[index].load() for index in chosen)


def calibration_views(
    frames: Iterable[LabelledFrame], tile_px: int, rng: Generator
) -> Iterator[Image]:
    """From each frame: the whole view, any tile, and a tile with a defect if there is one."""
    for frame in frames:
        plan = plan_tiles((frame.image.shape[1], frame.image.shape[0]), tile_px)
        marked = boxes.intersection(plan.tiles.astype(np.float32), frame.labels.xyxy).any(axis=1)
        views = {len(plan.tiles), int(rng.integers(len(plan.tiles)))}
        views |= set(rng.permutation(np.flatnonzero(marked))[:1].tolist())
        yield from (draw_pass(frame.image, plan, plan.passes[view]) for view in sorted(views))


def quantise(graph: ov.Model, views: Sequence[Image], network: Network | None) -> ov.Model:
    """`graph` is the float one, of `network` if there is one."""
    if isinstance(network, AluNet):
        evened = equalised(network, views)
        round_keeping_sums(evened.get_parameter("backbone.0.0.weight"))
        graph = to_graph(evened, len(views[0]), graph.is_dynamic())
        views = list(map(with_full_range, views))
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)  # NNCF looks for CUDA
    with contextlib.redirect_stdout(io.StringIO()):  # NNCF draws progress bars of its own
        import nncf

        logging.getLogger("nncf").setLevel(logging.ERROR)  # its own call changes handlers too
        samples = nncf.Dataset([view[None] for view in views])
        # Boxes are decoded in float: eight bits cannot hold a pixel position.
        decoding = nncf.IgnoredScope(names=_after_last_convolutions(graph))
        return nncf.quantize(
            graph,
            samples,
            subset_size=len(views),
            preset=nncf.QuantizationPreset.MIXED,
            ignored_scope=decoding,
        )


def _after_last_convolutions(graph: ov.Model) -> list[str]:
    feeds_convolution: set[str] = set()
    for node in reversed(graph.get_ordered_ops()):
        if "Convolution" in node.get_type_name() or node.friendly_name in feeds_convolution:
            feeds_convolution.add(node.friendly_name)
            feeds_convolution.update(
                source.get_node().friendly_name for source in node.input_values()
            )
    return [
        node.friendly_name
        for node in graph.get_ordered_ops()
        if node.friendly_name not in feeds_convolution and node.get_type_name() != "Constant"
    ]


def agreement(first: Detector, second: Detector, images: Iterable[Image]) -> float:
    """The share of either detector's defects that the other also sees, at or near its threshold."""
    thresholds = first.thresholds()
    near = _NEAR_THRESHOLD * thresholds
    views, confirmed = first.manifest.views, []
    for image in images:
        one, other = (detector.sight(image, float(near.min())) for detector in (first, second))
        for claims, checks in ((one, other), (other, one)):
            confirmed += _seen(claims.defects(views, thresholds), checks.defects(views, near))
    return float(np.mean(confirmed)) if confirmed else 1.0


def objection(agreed: float, probe: Probe, in_int8: Backend) -> str | None:
    """Why the INT8 graph must not be used, given its `agreement`; None if it may be."""
    if agreed < _MIN_AGREEMENT:
        return f"it shares only {agreed:.0%} of its defects with the float model"
    return probe.disagreement(in_int8)


def _seen(claimed: Detections, others: Detections) -> list[bool]:
    return [bool(row.any()) for row in finds(claimed, others) | finds(others, claimed).T]


def serialised(graph: ov.Model) -> tuple[bytes, bytes]:
    """OpenVINO's XML and weights."""
    with tempfile.TemporaryDirectory() as folder:
        xml = Path(folder, "graph.xml")
        ov.save_model(graph, xml, compress_to_fp16=False)
        return xml.read_bytes(), xml.with_suffix(".bin").read_bytes()
