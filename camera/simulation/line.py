"""The simulated line as a source of frames."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from camera.frame import Frame
from camera.simulation.profile import SimulatedProfile


@dataclass(frozen=True)
class SimulatedLine:
    """An endless, repeatable run of profiles, `defective_share` of them with 1 to 3 defects."""

    seed: int = 0
    frame_wh: tuple[int, int] = (2560, 1920)
    frames_per_profile: int = 3
    defective_share: float = 0.3
    kind = "simulated"

    def profile(self, number: int) -> SimulatedProfile:
        rng = np.random.default_rng((self.seed, number))
        count = rng.choice([1, 1, 2, 3]) if rng.random() < self.defective_share else 0
        seed = (self.seed, number, 1)
        return SimulatedProfile(seed, self.frame_wh, self.frames_per_profile, count)

    def frames(self) -> Iterator[Frame]:
        for number in itertools.count(1):
            profile = self.profile(number)
            for index, offset_px in enumerate(profile.offsets_px):
                last = index == self.frames_per_profile - 1
                yield Frame(
                    f"SIM-{self.seed}-{number}", index, last, profile.frame(index), offset_px
                )
