"""From a PyTorch network to an OpenVINO graph."""

import copy
import warnings

import openvino as ov
import torch
from torch import nn

from models.inference.cpu import with_pixel_input


def to_graph(network: nn.Module, tile_px: int, any_size: bool = False) -> ov.Model:
    """A float graph that takes 8-bit BGR pixels: one tile or, with `any_size`, a block of them."""
    example = torch.zeros(1, 3, tile_px, tile_px)
    shape = (1, 3, -1, -1) if any_size else example.shape
    with warnings.catch_warnings(action="ignore"):  # tracing warns of every fixed shape
        traced = copy.deepcopy(network).eval()
        graph = ov.convert_model(traced, input=[shape], example_input=example)
    return with_pixel_input(graph)
