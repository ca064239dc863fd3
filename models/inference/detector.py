"""A model on a back end, inspecting whole frames."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models.detections import Detections
from models.inference.backend import Backend
from models.inference.fusion import Sightings
from models.inference.manifest import Manifest
from models.inference.suppression import VOTING_SHARE
from models.inference.tiling import TilePlan, plan_tiles
from models.networks.architecture import ALUNET


@dataclass(frozen=True)
class Detector:
    """Made by `load_detector`. It inspects one frame at a time, on all cores."""

    manifest: Manifest
    backend: Backend
    model: str = ""
    """The file's name and the start of its SHA-256."""
    notices: tuple[str, ...] = ()
    """Why the fastest path is not in use, if it is not."""

    @property
    def names(self) -> list[str]:
        """The class names, indexed by class id."""
        return self.manifest.classes

    @property
    def device(self) -> str:
        return self.backend.description

    def thresholds(self, min_score: float | None = None) -> NDArray[np.float32]:
        """For each class: `min_score` if it is given, or else the model's own."""
        if min_score is None:
            return np.array(self.manifest.thresholds, np.float32)
        if not 0 < min_score <= 1:
            raise ValueError(f"min_score must be above 0 and at most 1, not {min_score}")
        return np.full(len(self.names), min_score, np.float32)

    def detect(
        self, image: NDArray[np.uint8], min_score: float | None = None, floor: float | None = None
    ) -> Detections:
        """The defects in an 8-bit BGR or mono frame of any size, best first, in frame pixels.

        With `floor`, the detections that score between it and their threshold follow them.
        Raises `DetectionError` when the network's output cannot be trusted.
        """
        thresholds = self.thresholds(min_score)
        lowest = float(thresholds.min())
        if floor is None:
            return self.sight(image, lowest).defects(self.manifest.views, thresholds)
        floor = min(floor, lowest)
        return self.sight(image, floor).defects_and_traces(self.manifest.views, thresholds, floor)

    def plan(self, frame_wh: tuple[int, int]) -> TilePlan:
        manifest = self.manifest
        return plan_tiles(
            frame_wh, manifest.tile_px, manifest.shared_tiles, manifest.arch == ALUNET
        )

    def sight(self, image: NDArray[np.uint8], floor: float) -> Sightings:
        """What each view sees down to `floor`, before views and thresholds are applied."""
        image = _as_bgr(image)
        plan = self.plan((image.shape[1], image.shape[0]))
        cells = self.backend.run(image, plan, VOTING_SHARE * floor)
        return Sightings.from_cells(cells, plan, floor, self.manifest.weighted_nms)


def _as_bgr(image: NDArray[np.uint8]) -> NDArray[np.uint8]:
    if not isinstance(image, np.ndarray) or image.dtype != np.uint8:
        given = getattr(image, "dtype", type(image).__name__)
        raise ValueError(f"a frame must be an array of uint8, not {given}")
    if image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,)) or image.size == 0:
        raise ValueError(f"a frame must be height x width, mono or BGR, not of shape {image.shape}")
    return image if image.shape[2:] == (3,) else np.dstack([image] * 3)
