"""How large a network is. Operations are those of convolutions and matrix products, at two for
each multiply-add.
"""

import math
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from models.inference.loading import load_network, open_model
from models.networks.architecture import Architecture

STATED_PX, STATED_CLASSES = 640, 10


def describe_architecture(name: str) -> dict[str, Any]:
    architecture = Architecture.named(name)
    size = _size(architecture.build(STATED_CLASSES), STATED_PX)
    return _facts(architecture.name, size, STATED_PX, STATED_CLASSES)


def describe_file(file: Path) -> dict[str, Any]:
    network, manifest = load_network(file)
    size = _size(network, manifest.tile_px) if network else _onnx_size(file)
    return _facts(manifest.arch, size, manifest.tile_px, len(manifest.classes)) | {
        "classes": manifest.classes,
        "thresholds": dict(zip(manifest.classes, manifest.thresholds, strict=True)),
        "cpu_precision": manifest.cpu_precision,
        "scores": manifest.scores,
    }


def _facts(arch: str, size: tuple[int, int], side_px: int, class_count: int) -> dict[str, Any]:
    return {
        "arch": arch,
        "parameters": size[0],
        "gflops": round(size[1] / 1e9, 2),
        "input_px": side_px,
        "class_count": class_count,
    }


def _size(network: nn.Module, side_px: int) -> tuple[int, int]:
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        network.eval()(torch.zeros(1, 3, side_px, side_px))
    return sum(p.numel() for p in network.parameters()), counter.get_total_flops()


def _onnx_size(file: Path) -> tuple[int, int]:
    from models.inference.onnx_file import read_onnx

    parameters = operations = 0
    for node in read_onnx(open_model(file).weights)[0].get_ops():
        kind = node.get_type_name()
        if kind == "Constant" and node.get_element_type().is_real():
            parameters += math.prod(node.output(0).shape)
        elif kind in ("Convolution", "GroupConvolution", "MatMul"):
            reads = (
                node.input(0).get_shape()[-1]
                if kind == "MatMul"
                else math.prod(list(node.input(1).get_shape())[-3:])
            )
            operations += 2 * reads * math.prod(node.output(0).shape)
    return parameters, operations
