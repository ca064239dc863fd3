"""Hands the simulated line's frames to training, labelled with their known defects."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from camera.defects import KINDS
from camera.simulation.line import SimulatedLine
from camera.simulation.profile import SimulatedProfile
from models.training.labels import LabelledFrame, Labels
from models.training.sampling import Simulation

_FAINT_SHARE = 0.4


def simulation_for(names: Sequence[str], share: float) -> Simulation:
    """A simulated class is the data set's class of the same name, or else a new one."""
    all_names = [*names, *(kind for kind in KINDS if kind not in names)]
    return Simulation(partial(_render, all_names), all_names, share)


def _render(names: Sequence[str], seed: int, defect_count: int) -> LabelledFrame:
    # A line seeds each profile with three numbers, so no line ever shows one of these.
    profile = SimulatedProfile((seed,), SimulatedLine.frame_wh, 2, defect_count, _FAINT_SHARE)
    index = seed % 2
    xyxy = np.array([defect.xyxy for defect in profile.defects]).reshape(-1, 2, 2)
    labels = Labels.of(
        xyxy.mean(axis=1) - (profile.offsets_px[index], 0),
        [defect.mark.half_axes_px for defect in profile.defects],
        [names.index(defect.mark.kind) for defect in profile.defects],
    )
    return LabelledFrame(profile.frame(index), labels)
