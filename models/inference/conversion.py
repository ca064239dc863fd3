"""From a PyTorch network to an OpenVINO graph."""

import copy
import warnings

import openvino as ov
import torch
from torch import nn

from models.inference.cpu import with_pixel_input


def to_graph(network: nn.Module, tile_px: int) -> ov.Model:
    """A float graph that takes one tile of 8-bit BGR pixels."""
    example = torch.zeros(1, 3, tile_px, tile_px)
    with warnings.catch_warnings(action="ignore"):  # tracing warns of every fixed shape
        traced = copy.deepcopy(network).eval()
        graph = ov.convert_model(traced, input=[example.shape], example_input=example)
    return with_pixel_input(graph)
