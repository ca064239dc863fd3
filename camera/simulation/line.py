"""The simulated line as a source of frames."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from camera.frame import DEFAULT_FACE, DEFAULT_MM_PER_PX, Begin, End, Event, Frame, Layout
from camera.simulation.profile import SimulatedProfile
from camera.simulation.scene import Scene


@dataclass(frozen=True)
class SimulatedLine:
    """An endless, repeatable run of profiles, `defective_share` of them with 1 to 3 defects."""

    seed: int = 0
    frame_wh: tuple[int, int] = (2560, 1920)
    frames_per_profile: int = 3
    defective_share: float = 0.3

    @property
    def layout(self) -> Layout:
        return Layout("simulated", {DEFAULT_FACE: DEFAULT_MM_PER_PX}, measured=True)

    def profile(self, number: int, scene: Scene | None = None) -> SimulatedProfile:
        """Without a `scene`, each profile has a finish and a belt of its own."""
        rng = np.random.default_rng((self.seed, number))
        count = rng.choice([1, 1, 2, 3]) if rng.random() < self.defective_share else 0
        seed = (self.seed, number, 1)
        return SimulatedProfile(seed, self.frame_wh, self.frames_per_profile, count, scene=scene)

    def events(self) -> Iterator[Event]:
        for number in itertools.count(1):
            profile = self.profile(number)
            lead_px, tail_px = profile.ends_px
            yield Begin(number, f"SIM-{self.seed}-{number}")
            for index, offset_px in enumerate(profile.offsets_px):
                bar = slice(max(lead_px - offset_px, 0), max(tail_px - offset_px, 0))
                yield Frame(
                    number, DEFAULT_FACE, profile.frame(index), offset_px - lead_px, bar, bar
                )
            yield End(number, (tail_px - lead_px) * DEFAULT_MM_PER_PX)
