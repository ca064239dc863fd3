"""Named ways to train."""

from dataclasses import dataclass, replace
from typing import Literal

from models.networks.architecture import ALUNET, Architecture


@dataclass(frozen=True)
class Preset:
    optimiser: Literal["adamw", "sgd"] = "adamw"
    rate: float = 3e-3
    weight_decay: float = 0.05
    last_rate_share: float = 0.02
    batch: int = 16
    crop_px: int = 320
    """The side of most crops, or the tile's if that is less."""
    mosaic: float = 0.0
    """The share of crops that are made of four."""
    upright: bool = False
    """Augments much as Ultralytics does: crops are not turned, and their hues stay."""
    epochs: int | None = None
    augment: bool = True
    """Without it nothing is set aside either, and the network only learns its images by heart."""


_PAPER = Preset(
    "sgd",
    rate=0.01,
    weight_decay=5e-4,
    last_rate_share=0.01,
    crop_px=2048,
    mosaic=1.0,
    upright=True,
)
PRESETS = {
    "default": Preset(),
    "yolo-al": replace(_PAPER, batch=16, epochs=200),
    "mch-yolov12": replace(_PAPER, batch=32, epochs=400),
    "memorise": Preset(rate=1.5e-3, weight_decay=0, crop_px=2048, augment=False),
}
_YOLO_DEFAULT = Preset(rate=1e-3, batch=8, upright=True)
"""Deep networks without a pretrained backbone learn faster from more and gentler steps."""


def preset_for(name: str, architecture: Architecture) -> Preset:
    return _YOLO_DEFAULT if name == "default" and architecture.family != ALUNET else PRESETS[name]
