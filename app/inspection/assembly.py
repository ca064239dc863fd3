"""Puts a profile together from its inspected frames."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from app.inspection.evidence import crop_jpeg, overview, thumbnail
from app.inspection.grading import Defect, named
from camera.frame import Frame
from camera.images import Image
from models import Detections, boxes
from models.inference.merge import join, seam_groups


@dataclass(frozen=True)
class Findings:
    """What became of one frame."""

    defects: Detections = field(default_factory=Detections.of)
    traces: Detections = field(default_factory=Detections.of)
    """Detections between the logging floor and their threshold."""
    fault: str | None = None


@dataclass(frozen=True)
class Stretch:
    """What is kept of a frame once its pixels are let go."""

    index: int
    last: bool
    offset_px: int | None
    frame_wh: tuple[int, int]
    findings: Findings
    crops_jpeg: list[bytes]
    thumbnail: Image | None

    @staticmethod
    def of(frame: Frame, findings: Findings) -> "Stretch":
        place, image = (frame.index, frame.last, frame.offset_px), frame.image
        if image is None:
            return Stretch(*place, (0, 0), findings, [], None)
        crops = [crop_jpeg(image, xyxy) for xyxy in findings.defects.xyxy]
        return Stretch(*place, (image.shape[1], image.shape[0]), findings, crops, thumbnail(image))


@dataclass(frozen=True)
class Profile:
    """Boxes are in pixels from the first frame's top left corner."""

    frames: int
    extent_wh: tuple[int, int]
    defects: list[Defect]
    traces: list[Defect]
    faults: list[str]
    overview: Image | None


def assemble(stretches: Sequence[Stretch], names: Sequence[str]) -> Profile:
    """A defect that several frames saw becomes one, with the crop of its largest piece."""
    windows = _windows(stretches)
    faults = _faults(stretches, windows)
    seen = [i for i, stretch in enumerate(stretches) if stretch.thumbnail is not None]
    if not seen:
        return Profile(len(stretches), (0, 0), [], [], faults, None)
    defects, largest = _joined([stretch.findings.defects for stretch in stretches], windows)
    traces, _ = _joined([stretch.findings.traces for stretch in stretches], windows)
    crops = [crop for stretch in stretches for crop in stretch.crops_jpeg]
    with_crops = [
        replace(defect, crop_jpeg=crops[piece])
        for defect, piece in zip(named(defects, names), largest, strict=True)
    ]
    thumbnails = [stretch.thumbnail for stretch in stretches if stretch.thumbnail is not None]
    return Profile(
        len(stretches),
        (int(windows[:, 2].max()), int(windows[:, 3].max())),
        sorted(with_crops, key=lambda defect: -defect.score),
        named(traces.best_first(), names),
        faults,
        overview(thumbnails, windows[seen]),
    )


def _windows(stretches: Sequence[Stretch]) -> NDArray[np.int64]:
    """Where each frame lies. One of unknown position is taken to follow the one before."""
    windows, end_px = [], 0
    for stretch in stretches:
        start_px = end_px if stretch.offset_px is None else stretch.offset_px
        end_px = start_px + stretch.frame_wh[0]
        windows.append((start_px, 0, end_px, stretch.frame_wh[1]))
    return np.array(windows, np.int64).reshape(-1, 4)


def _faults(stretches: Sequence[Stretch], windows: NDArray[np.int64]) -> list[str]:
    several = len(stretches) > 1
    faults = [
        f"frame {stretch.index + 1}: " * several + stretch.findings.fault
        for stretch in stretches
        if stretch.findings.fault
    ]
    if [stretch.index for stretch in stretches] != list(range(len(stretches))):
        faults.append("a frame was lost")
    elif (windows[1:, 0] > windows[:-1, 2]).any():
        faults.append("there is a gap between two frames")
    if not stretches or not stretches[-1].last:
        faults.append("inspection stopped before the end of the profile")
    return faults


def _joined(
    found: Sequence[Detections], windows: NDArray[np.int64]
) -> tuple[Detections, list[int]]:
    """The joined detections, and the index of each one's largest piece."""
    pieces = [seen.shifted(x, 0) for seen, x in zip(found, windows[:, 0], strict=True)]
    together, groups = Detections.concatenate(pieces), seam_groups(pieces, windows)
    by_size = np.argsort(-boxes.area(together.xyxy))
    largest = by_size[np.unique(groups[by_size], return_index=True)[1]]
    return join(together, groups), largest.tolist()
