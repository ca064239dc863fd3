"""Named ways to train."""

from dataclasses import dataclass, replace
from typing import Literal

from models.networks.architecture import ALUNET, Architecture


@dataclass(frozen=True)
class Preset:
    optimiser: Literal["muon", "adamw", "sgd"] = "muon"
    rate: float = 4e-3
    weight_decay: float = 0.05
    last_rate_share: float = 0.02
    batch: int = 12
    crop_px: int = 320
    """The side of most crops, or the tile's if that is less."""
    mosaic: float = 0.0
    """The share of crops that are made of four."""
    recolour: bool = True
    """Gives crops other hues. Otherwise they are only relit, much as Ultralytics does."""
    twins: bool = True
    """Also learns from defect-free twins of the frames whose labels run along the whole bar."""
    whole_share: float = 0.5
    """The share of real crops that are cut from the shrunk whole frame."""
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
    recolour=False,
    twins=False,
    batch=16,
    whole_share=0.33,
)
PRESETS = {
    "default": Preset(),
    "yolo-al": replace(_PAPER, epochs=200),
    "mch-yolov12": replace(_PAPER, batch=32, epochs=400),
    "memorise": Preset(
        "adamw", rate=1.5e-3, weight_decay=0, batch=16, crop_px=2048, twins=False, augment=False
    ),
}
_YOLO_DEFAULT = Preset("adamw", rate=1e-3, batch=8, recolour=False, twins=False, whole_share=0.33)
"""Deep networks without a pretrained backbone learn faster from more and gentler steps."""


def preset_for(name: str, architecture: Architecture) -> Preset:
    return _YOLO_DEFAULT if name == "default" and architecture.family != ALUNET else PRESETS[name]
