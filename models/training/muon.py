"""Muon (Keller Jordan and others, 2024) for full convolutions, and AdamW for everything else.

timm's always computes in bf16, which on a CPU without it takes longer than the rest of the step.
"""

from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_NEWTON_SCHULZ, _ITERATIONS = (3.4445, -4.775, 2.0315), 5
_ADAMW_RMS = 0.2


class Muon(torch.optim.AdamW):
    """A filter bank moves equally far along every singular direction of its momentum, so rare
    features are learnt as fast as common ones. Its steps are sized to share AdamW's rates.
    """

    def __init__(self, groups: list[dict[str, Any]], betas: tuple[float, float], bf16: bool):
        super().__init__(groups, betas=betas, fused=True)
        self._dtype = torch.bfloat16 if bf16 else torch.float32

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None or weight.ndim < 2 or min(weight.shape[:2]) == 1:
                    continue
                gradient, weight.grad = weight.grad, None  # so that AdamW passes it over
                state = self.state[weight]
                if not state:
                    state.update(momentum=torch.zeros_like(weight), step=torch.zeros(()))
                ahead = gradient.lerp(state["momentum"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)
                move = orthogonalised(ahead.flatten(1).to(self._dtype))
                rate = group["lr"] * _ADAMW_RMS * max(move.shape) ** 0.5
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(move.reshape(weight.shape), alpha=rate)
        super().step()


def orthogonalised(matrix: Tensor) -> Tensor:
    """Brings the singular values near 1, keeping their vectors: X <- aX + (bA + cAA)X, A = XX'."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    x: Tensor = matrix / (matrix.norm() + 1e-12)
    for _ in range(_ITERATIONS):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
