"""An endless stream of training crops from real and simulated frames, in bounded memory."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from numpy.random import Generator

from models.training.crops import (
    View,
    cut_crop,
    mosaic,
    paste_mark,
    plain_crop,
    recolour,
    relight,
    whole_view,
)
from models.training.datasets.example import Example
from models.training.healing import clean_grain, has_band, healed, is_all_band
from models.training.labels import LabelledFrame, Labels
from models.training.presets import Preset

_FULL_TILES_EVERY = 3
_SIMULATED_WHOLE_SHARE = 0.25
_PASTE_SHARE = 0.4
_TWIN_SHARE, _TWINS_IN_MEMORY, _CROPS_PER_TWIN = 0.1, 12, 8
_SIMULATED_IN_MEMORY = 24
_CROPS_PER_SIMULATED_FRAME = 40


@dataclass(frozen=True)
class Simulation:
    """Rendered frames to train on beside the real ones."""

    render: Callable[[int, int], LabelledFrame]
    """From a seed and a number of defects to a frame whose class ids index `names`."""
    names: Sequence[str]
    """The data set's classes, then those that only the simulation has."""
    share: float
    """Of all crops."""

    def frames(self, rng: Generator, count: int, defects: int) -> Iterator[LabelledFrame]:
        return (self.render(int(seed), defects) for seed in rng.integers(2**62, size=count))


class _Pool:
    """Decoded frames to draw from; the oldest gives way to a new one every `turnover` draws."""

    def __init__(
        self, frames: Iterable[LabelledFrame], capacity: int, turnover: int, tile_px: int
    ) -> None:
        self._incoming = ((View(frame), whole_view(frame, tile_px)) for frame in frames)
        self._held = deque(itertools.islice(self._incoming, capacity), capacity)
        self._draws = itertools.cycle(range(turnover))

    @property
    def frames(self) -> list[LabelledFrame]:
        return [native.frame for native, _ in self._held]

    def draw(self, rng: Generator) -> tuple[View, View]:
        if next(self._draws) == 0:
            self._held.extend(itertools.islice(self._incoming, 1))
        return self._held[rng.integers(len(self._held))]


@dataclass(frozen=True)
class CropSampler:
    examples: Sequence[Example]
    frame_px: int
    """The pixel count of the largest frame."""
    tile_px: int
    simulation: Simulation | None = None
    preset: Preset = field(default_factory=Preset)

    @property
    def crop_px(self) -> int:
        """The network is convolutional, so it learns from crops smaller and cheaper than a tile."""
        return min(self.tile_px, self.preset.crop_px)

    @property
    def crops_per_frame(self) -> int:
        return max(self.frame_px // self.crop_px**2, 1)

    def batches(self, rng: Generator, memory_bytes: int) -> Iterator[list[LabelledFrame]]:
        """Every third batch holds as many pixels in full tiles.

        In a small crop every deep cell sees the padding, and a network trained on those alone
        answers wildly in the middle of a tile.
        """
        capacity = max(memory_bytes // (3 * (self.frame_px + 4 * self.tile_px**2)), 1)
        passes = range(1) if len(self.examples) <= capacity else itertools.count()
        order = (index for _ in passes for index in rng.permutation(len(self.examples)))
        loaded = (self.examples[index].load() for index in order)
        real = _Pool(loaded, capacity, self.crops_per_frame, self.tile_px)
        simulation = self.simulation
        rendered = _Pool(
            _rendered(simulation, rng),
            _SIMULATED_IN_MEMORY,
            _CROPS_PER_SIMULATED_FRAME,
            self.tile_px,
        )

        healed_frames = _twins(real, rng) if self.preset.twins else ()
        twins = _Pool(healed_frames, _TWINS_IN_MEMORY, _CROPS_PER_TWIN, self.tile_px)

        def cut(side_px: int) -> LabelledFrame:
            pool = twins if twins.frames and rng.random() < _TWIN_SHARE else real
            if simulation and rng.random() < simulation.share:
                pool = rendered
            native, whole = pool.draw(rng)
            if not self.preset.augment:
                return plain_crop(whole if rng.random() < 0.5 else native, side_px, rng)
            whole_share = _SIMULATED_WHOLE_SHARE if pool is rendered else self.preset.whole_share
            view = whole if rng.random() < whole_share else native
            crop = cut_crop(view, side_px, rng)
            if pool is twins:
                crop = replace(crop, labels=Labels.of((), (), ()))
            if simulation and pool is real and view is native and rng.random() < _PASTE_SHARE:
                crop = paste_mark(crop, native.frame, simulation.names, rng)
            vary = recolour if self.preset.recolour else relight
            return LabelledFrame(vary(crop.image, rng), crop.labels)

        for step in itertools.count(1):
            side_px = self.crop_px if step % _FULL_TILES_EVERY else self.tile_px
            count = max(self.preset.batch * self.crop_px**2 // side_px**2, 2)
            yield [
                mosaic([cut(side_px) for _ in range(4)], rng)
                if self.preset.mosaic and rng.random() < self.preset.mosaic
                else cut(side_px)
                for _ in range(count)
            ]


def _twins(real: _Pool, rng: Generator) -> Iterator[LabelledFrame]:
    """Ends where no frame needs a twin, or none shows clean metal to borrow grain from."""
    while needy := [frame for frame in real.frames if is_all_band(frame)]:
        donors = (real.frames[index] for index in rng.permutation(len(real.frames)))
        # Beside a band, unlabelled metal often has the same defect, so such frames come last.
        grains = (clean_grain(donor, rng) for donor in sorted(donors, key=has_band))
        grain = next((grain for grain in grains if grain is not None), None)
        if grain is None:
            return
        yield healed(needy[rng.integers(len(needy))], grain)


def _rendered(simulation: Simulation | None, rng: Generator) -> Iterator[LabelledFrame]:
    while simulation:
        yield from simulation.frames(rng, 1, int(rng.integers(2, 20)))
