"""The network that a run starts from: random, on a pretrained backbone, or from another model."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from models.errors import ModelError
from models.inference.loading import as_model_error, load_network, open_model
from models.inference.manifest import STOCK_ARCH
from models.networks.alunet import BACKBONE, AluNet
from models.networks.architecture import ALUNET, Architecture
from models.networks.network import Network
from models.training.losses.objective import Objective
from models.training.sampling import CropSampler

_FEWEST_MATCHING = 0.2
_ANCHOR_BATCHES = 30


@dataclass(frozen=True)
class Source:
    """A model to start from, with its tensors under the names that our networks use."""

    file: Path
    architecture: str | None
    classes: list[str]
    weights: Mapping[str, Tensor]

    @staticmethod
    def read(file: Path) -> "Source":
        network, manifest = load_network(file)
        if network is None:
            raise ModelError(f"{file} is ONNX, which cannot be fine-tuned; use its .pt weights")
        if manifest.arch != STOCK_ARCH:
            return Source(file, manifest.arch, manifest.classes, network.state_dict())
        from models.networks.stock import read_stock_model

        with as_model_error(file):
            model, _ = read_stock_model(open_model(file).weights)
        *layers, head = model.model
        weights = torch.nn.ModuleDict(
            {"layers": torch.nn.ModuleList(layers), "head": head}
        ).state_dict()
        described = Path(model.yaml.get("yaml_file") or "").stem
        return Source(file, described or None, manifest.classes, weights)

    def own_architecture(self) -> Architecture:
        try:
            return Architecture.named(self.architecture or "")
        except ModelError as error:
            raise ModelError(
                f"give --arch, since that of {self.file} cannot be trained here"
            ) from error


def fresh_network(architecture: Architecture, class_count: int, backbone: Path | None) -> Network:
    if architecture.family != ALUNET:
        return architecture.build(class_count)
    if backbone:
        with as_model_error(backbone):
            return AluNet(class_count, backbone)
    try:
        return AluNet(class_count, pretrained=True)
    except Exception as error:  # the hub client's exceptions share no base
        raise ModelError(
            f"cannot download timm/{BACKBONE} from huggingface.co ({type(error).__name__}); "
            "without a connection, give its file with --backbone, or a model with --from"
        ) from error


def take_weights(network: Network, names: Sequence[str], source: Source) -> float:
    """Copies the layers that match, and returns their share of the parameters.

    Classes carry over by name, and new ones start afresh.
    """
    own, given = network.state_dict(), dict(source.weights)
    class_layers = set(network.class_layers())
    for prefix in (name for name, layer in network.named_modules() if layer in class_layers):
        for key in (f"{prefix}.weight", f"{prefix}.bias"):
            rows = own[key].clone().unflatten(0, (-1, len(names)))
            if key in given and given[key].shape[1:] == own[key].shape[1:]:
                known = given[key].unflatten(0, (-1, len(source.classes)))
                for new, name in enumerate(names):
                    if name in source.classes:
                        rows[:, new] = known[:, source.classes.index(name)]
                given[key] = rows.flatten(0, 1)
    # A convolution and its batch norm are of use only together.
    unfit = {
        _block(key)
        for key, value in own.items()
        if key not in given or given[key].shape != value.shape
    }
    taken = {key: given[key] for key in own if _block(key) not in unfit}
    sizes = {key: parameter.numel() for key, parameter in network.named_parameters()}
    share = sum(sizes.get(key, 0) for key in taken) / sum(sizes.values())
    if share < _FEWEST_MATCHING:
        raise ModelError(
            f"only {share:.0%} of the network matches {source.file}; choose its own --arch"
        )
    network.load_state_dict(taken, strict=False)
    return share


def fit_anchors(network: Network, sampler: CropSampler, source: Source | None) -> None:
    """To the labels as training will show them, unless the anchors came with trained weights."""
    for name, anchors in network.named_buffers():
        if name.endswith("anchors") and not (source and name in source.weights):
            from models.training.losses.hybrid import fitted_anchors

            batches = sampler.batches(np.random.default_rng(0), 1 << 30)
            targets = map(Objective.targets, itertools.islice(batches, _ANCHOR_BATCHES))
            xyxy = np.vstack([boxes[class_id >= 0] for boxes, class_id in targets])
            if len(xyxy):
                anchors.copy_(torch.from_numpy(fitted_anchors(xyxy[:, 2:] - xyxy[:, :2])))


def _block(key: str) -> str:
    return key.rpartition(".")[0].removesuffix(".conv").removesuffix(".bn")
