"""Keeps INT8 from drowning faint defects in alunet's first convolution.

An edge filter sums to zero. Rounded tap by tap it no longer does, and the metal's brightness leaks
through it, louder than a defect of a few grey levels.
"""

import torch
from torch import Tensor

from camera.images import Image

_LEVELS = 63
"""NNCF gives the first convolution seven bits, so that it cannot overflow without VNNI."""


@torch.no_grad()
def round_keeping_sums(weight: Tensor) -> None:
    """Moves each filter's taps onto the levels that they will get, with their sum unchanged."""
    filters = weight.flatten(1)
    step = filters.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / _LEVELS
    exact = filters / step
    rounded = exact.round()
    short = (exact - rounded).sum(dim=1, keepdim=True).round()
    # The taps that rounding moved furthest the wrong way make up the shortfall.
    place = ((rounded - exact) * short.sign()).argsort(dim=1).argsort(dim=1)
    rounded += short.sign() * (place < short.abs())
    weight.copy_((rounded * step).view(weight.shape))


def with_full_range(view: Image) -> Image:
    """With one black and one white pixel, so that the input's 256 levels are the camera's own."""
    view = view.copy()
    view[0, 0], view[0, 1] = 0, 255
    return view
