"""Aligned walks to train on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from privkit import Dataset, read_sequence
from privkit_gait.silhouettes.alignment import WIDTH, Masks, aligned, canvases_of
from privkit_gait.walker.render import render
from privkit_gait.walker.traits import draw_scene, draw_traits, on_another_day

AZIMUTHS = tuple(range(0, 360, 18))


@dataclass(frozen=True)
class Walk:
    subject: str
    view: str
    packed: NDArray[np.uint8]

    @classmethod
    def of(cls, subject: str, view: str, frames: Masks) -> Self:
        return cls(subject, view, np.packbits(frames, axis=2))

    def __len__(self) -> int:
        return len(self.packed)

    def frames(self, which: slice | NDArray[np.int_] = np.s_[:]) -> Masks:
        return np.unpackbits(self.packed[which], axis=2, count=WIDTH).view(bool)


def walks_in(dataset: Dataset) -> Iterator[Walk]:
    for subject, paths in dataset.subjects.items():
        for path in paths:
            yield Walk.of(subject, path.stem, canvases_of(read_sequence(path)) > 0.5)


def walkers(count: int, seed: int, *, walks: int = 6, frames: int = 14) -> Iterator[Walk]:
    """Each has half its walks in one view, and the rest in others with the same direction.

    14 frames are half a cycle, which shows nearly every pose.
    """
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        traits, home = draw_traits(rng), AZIMUTHS[number % len(AZIMUTHS)]
        for take in range(walks):
            side, within = divmod(home, 180)
            other = 180 * side + np.clip(within + 18 * rng.integers(-3, 4), 0, 180)
            azimuth = home if take < walks / 2 else int(other) % 360
            times = np.arange(frames, dtype=float)
            raw = render(on_another_day(traits, rng), draw_scene(rng, azimuth), times, rng)
            yield Walk.of(f"walker-{number}", str(azimuth), aligned(raw))
