"""Evens out the channels of a network's activations, without changing what it computes.

INT8 gives a whole tensor one scale, so a few loud channels leave the quiet ones hardly a level.
ReLU commutes with scaling: a channel can be turned down in its batch norm and up again in the
convolution that reads it.
"""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from camera.images import Image
from models.networks.alunet import AluNet
from models.networks.network import as_rgb
from models.training.folding import neighbouring_layers

_QUIETEST = 1e-3
_SHARED_WITH_WEIGHTS = 0.5


@torch.no_grad()
def equalised(network: AluNet, views: Sequence[Image]) -> AluNet:
    network = copy.deepcopy(network).eval()
    links = [
        (norm, reader)
        for chain in network.unbranched_chains()
        for norm, reader in neighbouring_layers(chain)
        if isinstance(norm, nn.BatchNorm2d) and isinstance(reader, nn.Conv2d)
    ]
    peaks = _input_peaks(network, [reader for _, reader in links], views)
    for norm, reader in links:
        loudness = (peaks[reader] / peaks[reader].max()).clamp(min=_QUIETEST)
        # A depthwise filter has a scale for each channel, so it absorbs any factor. In a full
        # convolution the unevenness only moves into the weights, so half of it is left.
        scale = loudness if reader.groups > 1 else loudness**_SHARED_WITH_WEIGHTS
        norm.weight.div_(scale)
        norm.bias.div_(scale)
        reader.weight *= scale.view(-1, 1, 1, 1) if reader.groups > 1 else scale.view(1, -1, 1, 1)
    return network


def _input_peaks(
    network: nn.Module, layers: Sequence[nn.Module], views: Sequence[Image]
) -> dict[nn.Module, Tensor]:
    """For each layer, the largest magnitude that each of its input channels reaches."""
    peaks = dict.fromkeys(layers, torch.zeros(()))

    def watch(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        peaks[layer] = torch.maximum(peaks[layer], inputs[0].abs().amax(dim=(0, 2, 3)))

    hooks = [layer.register_forward_pre_hook(watch) for layer in layers]
    for view in views:
        network(as_rgb(torch.from_numpy(view)[None]))
    for hook in hooks:
        hook.remove()
    return peaks
