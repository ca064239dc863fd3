"""What a model says about itself, beside its weights."""

import json
import math
from dataclasses import asdict, dataclass, field
from typing import Any

from models.networks.architecture import ALUNET

FORMAT_VERSION = 3
STOCK_ARCH, ONNX_ARCH = "ultralytics", "onnx"
"""What `arch` says of networks that Alusight does not build itself."""
STOCK_THRESHOLD = 0.25
STOCK_TILE_PX = 640
_TILE_PX = range(64, 2049, 32)


@dataclass(frozen=True)
class Views:
    """Which view is trusted for which boxes, by their long side as a share of the frame's.

    The whole view's boxes count from `whole_from`. Beyond `tiles_to`, a box joined from tiles gives
    way where the whole view reports the same defect; what only tiles can see is never dropped.

    Tiles show many times as many cells as the whole view, so at equal scores they are wrong more
    often, and most of all about a defect too large for them.
    """

    whole_from: float = 0.05
    tiles_to: float = 1.0
    tile_odds: float = 1.0
    """Multiplies the odds of every score from a tile."""
    large_odds: tuple[float, ...] = ()
    """For each class, a further factor for a tile's boxes from twice `whole_from`."""

    def __post_init__(self) -> None:
        if not 0 <= self.whole_from <= self.tiles_to <= 1:
            raise ValueError("the views must satisfy 0 <= whole_from <= tiles_to <= 1")
        if not all(0 < odds <= 1 for odds in (self.tile_odds, *self.large_odds)):
            raise ValueError("the views' odds must be above 0 and at most 1")
        object.__setattr__(self, "large_odds", tuple(self.large_odds))  # JSON gives a list


@dataclass(frozen=True)
class Manifest:
    arch: str
    classes: list[str]
    tile_px: int
    thresholds: list[float]
    """The score from which a detection is a defect, for each class."""
    views: Views = Views()
    cpu_precision: str = "FP32"
    scores: dict[str, Any] = field(default_factory=dict)
    """How the model was trained, and what it scored on the frames set aside."""
    weighted_nms: bool = False
    """Whether a box's score is the weighted mean of its voters' scores, and not the best one."""
    shared_tiles: bool = False
    """Whether neighbouring tiles go through the network as one block. Only alunet's can."""

    def __post_init__(self) -> None:
        named = isinstance(self.classes, list) and all(isinstance(c, str) for c in self.classes)
        if not named or not self.classes:
            raise ValueError("the classes must be a list of names")
        if not isinstance(self.tile_px, int) or self.tile_px not in _TILE_PX:
            raise ValueError(f"the input size {self.tile_px} is not a multiple of 32 in 64 to 2048")
        if self.shared_tiles and self.arch != ALUNET:
            raise ValueError(f"the tiles of {self.arch} cannot share their work")
        if len(self.thresholds) != len(self.classes):
            raise ValueError("there must be one threshold for each class")
        if len(self.views.large_odds) not in (0, len(self.classes)):
            raise ValueError("the views must give odds for each class, or for none")
        if not all(math.isfinite(t) and 0 < t < 1 for t in self.thresholds):
            raise ValueError("thresholds must lie between 0 and 1")

    @staticmethod
    def untuned(arch: str, classes: list[str], tile_px: int) -> "Manifest":
        return Manifest(arch, classes, tile_px, [STOCK_THRESHOLD] * len(classes))

    @staticmethod
    def from_json(text: bytes) -> "Manifest":
        fields = dict(json.loads(text))
        version = fields.pop("format_version", None)
        if version not in range(1, FORMAT_VERSION + 1):
            raise ValueError(
                f"its format is version {version}; this Alusight reads up to {FORMAT_VERSION}"
            )
        return Manifest(views=Views(**fields.pop("views")), **fields)

    def to_json(self) -> str:
        fields = {"format_version": FORMAT_VERSION, **asdict(self)}
        return json.dumps(fields, indent=2, ensure_ascii=False)
