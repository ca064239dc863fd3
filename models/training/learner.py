"""A network with its loss and its optimiser's settings."""

import math
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import update_bn

from models.networks.alunet import AluNet
from models.networks.architecture import BOX_LOSSES, HEADS, Architecture
from models.networks.network import Network, as_rgb
from models.training.folding import fold_norms
from models.training.losses.objective import Objective
from models.training.muon import Muon
from models.training.presets import Preset

_BACKBONE_PACE = 0.3
_BETAS = (0.9, 0.99)
_WARM_UP, _ALUNET_HEAD_WARM_UP = 0.08, 0.01
_MOMENTUM = 0.937
_LEAST_VARIANCE = 0.05


def objective_for(architecture: Architecture, network: Network) -> Objective:
    if isinstance(network, AluNet):
        from models.training.losses.dense import DenseObjective

        return DenseObjective()
    if architecture.one_of(HEADS):
        from models.training.losses.hybrid import HybridObjective

        return HybridObjective()
    from models.training.losses.stock import StockObjective

    return StockObjective(network.head_module(), architecture.one_of(BOX_LOSSES))


class Learner(nn.Module):
    """From a batch of 8-bit BGR crops and their targets to the loss. It is what DDP wraps."""

    def __init__(self, network: Network, objective: Objective) -> None:
        super().__init__()
        self.network, self.objective = network, objective

    def forward(self, bgr: Tensor, targets: Sequence[Tensor]) -> Tensor:
        with torch.autocast(bgr.device.type, torch.bfloat16, enabled=_has_bf16(bgr.device)):
            cells = self.network.cells(as_rgb(bgr))
        loss: Tensor = self.objective(cells, targets)
        return loss

    def optimiser(self, preset: Preset, pace: float) -> torch.optim.Optimizer:
        """alunet's backbone learns slower and later than its head, to keep its features."""
        head_warm_up = _ALUNET_HEAD_WARM_UP if isinstance(self.network, AluNet) else _WARM_UP
        groups = [
            {
                "params": [
                    parameter
                    for name, parameter in self.network.named_parameters()
                    if parameter.requires_grad
                    and (name.startswith("backbone"), parameter.ndim > 1) == (backbone, decays)
                ],
                "weight_decay": preset.weight_decay * decays,
                "peak": pace * preset.rate * (_BACKBONE_PACE if backbone else 1),
                "warm_up": _WARM_UP if backbone else head_warm_up,
            }
            for backbone in (True, False)
            for decays in (True, False)
        ]
        groups = [group for group in groups if group["params"]]
        if preset.optimiser == "sgd":
            return torch.optim.SGD(groups, momentum=_MOMENTUM, nesterov=True)
        if preset.optimiser == "muon":
            return Muon(groups, _BETAS, _has_bf16(next(self.parameters()).device))
        return torch.optim.AdamW(groups, betas=_BETAS, fused=True)

    def hold_dear_layers(self) -> None:
        """alunet keeps the filters that are dearest to train as they came, and has more than twice
        as many steps for the rest.
        """
        if isinstance(self.network, AluNet):
            fold_norms(self.network.first_layers().eval().requires_grad_(False))
            for layer in self.network.backbone.modules():
                if isinstance(layer, nn.Conv2d) and layer.kernel_size == (5, 5):
                    layer.requires_grad_(False)

    def measure_norms(self, batches: Iterable[Tensor]) -> None:
        """Batch norm's running statistics lag behind the weights, by much after a short run."""
        update_bn(map(as_rgb, batches), self.network)

    def settle(self) -> None:
        """From here on alunet trains exactly as it will run.

        A channel that hardly ever fires has a running variance near zero, and is amplified hundreds
        of times when it does. Batch statistics hide that from the loss.
        """
        if isinstance(self.network, AluNet) and self.network.training:
            self.network.eval()
            for layer in self.network.backbone[-1].modules():
                if isinstance(layer, nn.BatchNorm2d) and layer.running_var is not None:
                    layer.running_var.clamp_(
                        min=_LEAST_VARIANCE * layer.running_var.median().item()
                    )
            fold_norms(self.network)


def set_rates(optimiser: torch.optim.Optimizer, preset: Preset, done: float) -> None:
    """SGD's rate falls in a line, as in Ultralytics' trainer, and the others' along a cosine."""
    left = 1 - done if preset.optimiser == "sgd" else (1 + math.cos(math.pi * done)) / 2
    for group in optimiser.param_groups:
        rise = min(done / group["warm_up"] + 0.01, 1)
        group["lr"] = group["peak"] * rise * (left + preset.last_rate_share * (1 - left))


def _has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(False))
    return bool(torch.cpu._is_avx512_bf16_supported())
