"""Trains through fixed batch norm without paying for it.

With fixed statistics, batch norm is a scale and a shift for each channel. Applied to the filters of
the convolution before it, and not to every pixel after it, the result and the gradients are the
same, for far less memory traffic.
"""

import itertools
from collections.abc import Iterator
from functools import partial

from torch import Tensor, nn
from torch.nn import functional as F


def neighbouring_layers(chain: nn.Module) -> Iterator[tuple[nn.Module, nn.Module]]:
    """Each convolution or batch norm of `chain`, with the next."""
    layers = (layer for layer in chain.modules() if isinstance(layer, nn.Conv2d | nn.BatchNorm2d))
    return itertools.pairwise(layers)


def fold_norms(network: nn.Module) -> None:
    """For a network in which each batch norm reads the convolution that is listed before it."""
    for conv, norm in neighbouring_layers(network):
        if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
            if norm.weight.requires_grad and not conv.weight.requires_grad:
                continue  # folded, the held filters would need their gradient after all
            conv._conv_forward = partial(_folded, conv, norm)  # type: ignore[method-assign]
            norm.forward = getattr(norm, "act", nn.Identity()).forward  # type: ignore[method-assign]


def _folded(conv: nn.Conv2d, norm: nn.BatchNorm2d, x: Tensor, weight: Tensor, _: None) -> Tensor:
    assert norm.running_mean is not None
    assert norm.running_var is not None
    scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
    weight, shift = weight * scale.view(-1, 1, 1, 1), norm.bias - norm.running_mean * scale
    return F.conv2d(x, weight, shift, conv.stride, conv.padding, conv.dilation, conv.groups)
