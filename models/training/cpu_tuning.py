"""Steers training around two slow paths on a CPU. They would take a large part of every step."""

import ctypes
import platform
from functools import partial

import torch
from torch import Tensor, nn

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def tune_for_cpu(network: nn.Module) -> None:
    # oneDNN has no fast bf16 gradient for depthwise filters that stride or are wider than 3.
    for layer in network.modules():
        if not isinstance(layer, nn.Conv2d):
            continue
        if layer.groups > 1 and (layer.kernel_size, layer.stride) != ((3, 3), (1, 1)):
            layer.forward = partial(_in_fp32, layer)  # type: ignore[method-assign]
    # glibc would hand every large tensor back to the kernel and fault it in again.
    if platform.libc_ver()[0] == "glibc":
        for threshold in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(threshold, 1 << 30)


def _in_fp32(layer: nn.Module, x: Tensor) -> Tensor:
    with torch.autocast("cpu", enabled=False):
        result: Tensor = type(layer).forward(layer, x.float())
    return result.to(x.dtype)
