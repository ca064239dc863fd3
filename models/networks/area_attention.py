"""YOLOv12's area attention on its stock weights, in an order that OpenVINO can fuse."""

from functools import partial
from typing import Any

from torch import Tensor, nn

from models.networks.ultralytics_parts import AAttn


def reorder_attention(network: nn.Module) -> None:
    for block in network.modules():
        if isinstance(block, AAttn):
            block.forward = partial(_attend, block)


def _attend(block: Any, x: Tensor) -> Tensor:
    """softmax(Q K' / sqrt(d)) V within each area, plus a depthwise filter of V for position."""
    height, width = x.shape[2:]
    tokens = block.qkv(x).permute(0, 2, 3, 1)
    per_head = tokens.reshape(-1, height * width // block.area, block.num_heads, 3 * block.head_dim)
    q, k, v = per_head.chunk(3, dim=3)  # (B areas, tokens, heads, d)
    q = q * block.head_dim**-0.5  # before the product, which could overflow in FP16
    weights = (q.transpose(1, 2) @ k.permute(0, 2, 3, 1)).softmax(dim=-1)
    attended, values = (
        part.reshape(-1, height, width, block.num_heads * block.head_dim).permute(0, 3, 1, 2)
        for part in ((weights @ v.transpose(1, 2)).transpose(1, 2), v)
    )
    projected: Tensor = block.proj(attended + block.pe(values))
    return projected
