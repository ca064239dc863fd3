"""Writes a model as ONNX, in the layout that Ultralytics exports."""

import io
import warnings
from dataclasses import replace
from pathlib import Path

import onnx
import torch

from models.errors import ModelError
from models.inference.cpu import CpuBackend
from models.inference.cuda import CudaBackend
from models.inference.loading import load_network
from models.inference.onnx_file import MANIFEST_KEY, read_onnx
from models.inference.probe import Probe
from models.replacing import replacing

_OPSET = 17


def export_onnx(file: Path, out: Path) -> None:
    """Nothing is written unless the export answers the probe frame as the float network does."""
    network, manifest = load_network(file)
    if network is None:
        raise ModelError(f"{file} is ONNX already")
    side, draft = manifest.tile_px, io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # tracing warns of every fixed shape
        torch.onnx.export(
            network,
            (torch.zeros(2, 3, side, side),),
            draft,  # type: ignore[arg-type]
            input_names=["images"],
            output_names=["output0"],
            dynamic_axes={"images": {0: "batch"}, "output0": {0: "batch"}},
            opset_version=_OPSET,
            dynamo=False,
        )
    exported = onnx.load_model_from_string(draft.getvalue())
    metadata = {
        "task": "detect",
        "imgsz": str([side, side]),
        "names": str(dict(enumerate(manifest.classes))),
        MANIFEST_KEY: replace(manifest, cpu_precision="FP32", shared_tiles=False).to_json(),
    }
    onnx.helper.set_model_props(exported, metadata)
    data = exported.SerializeToString()
    probe = Probe.answered_by(CudaBackend(network, "cpu", fast=False), side)
    if problem := probe.disagreement(CpuBackend(read_onnx(data)[0], "FP32")):
        raise ModelError(f"the export of {file} fails the probe: {problem}")
    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as part:
        part.write_bytes(data)
