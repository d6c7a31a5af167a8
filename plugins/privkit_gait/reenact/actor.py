"""The new walker. It is given cues and randomness, and never sees the source."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d

from privkit import Backends
from privkit_gait.reenact.cues import Cues
from privkit_gait.reenact.held import MEASURES, USUAL_FPS, at_usual_rate
from privkit_gait.silhouettes.alignment import Masks, aligned
from privkit_gait.walker.body import Array
from privkit_gait.walker.render import render
from privkit_gait.walker.traits import Scene, Traits, draw_traits, on_another_day

_STARTING_SECONDS = 0.15
_STATURE_SPREAD = 0.045
# As ragged as a good cut-out of a real person.
_FAULTS = 0.25
_PIECE, _REHEARSED = 240, 70
_RANGES = {
    **{"hip_swing": (5, 36), "lean": (-12, 22), "side_lean": (-9, 9), "hunch": (-0.04, 0.05)},
    **{"limp": (-0.65, 0.65), "arm_swing": (1, 42)},
}
_FIRST_TRIES, _NARROWINGS = 7, (1 / 12, 1 / 24, 1 / 48)
# In steps of the rounding: near enough to stop, and what straying over a whole range costs.
_NEAR_ENOUGH, _STRAYING = 0.3, 2.0


class Actor:
    def __init__(
        self,
        cues: Cues,
        fps: float,
        who: np.random.Generator,
        rng: np.random.Generator,
        *,
        is_clean: bool = False,
    ) -> None:
        """`who` draws the body and its style, and `rng` this one walk."""
        self._traits = on_another_day(draw_traits(who), rng)
        self.stature = float(np.clip(who.normal(1, _STATURE_SPREAD), 0.9, 1.1))
        self._seed = int(rng.integers(2**62))
        vigour = gaussian_filter1d(cues.is_walking.astype(float), _STARTING_SECONDS * fps)
        self._scene = Scene(
            gaussian_filter1d(cues.view, _STARTING_SECONDS * fps),
            elevation=rng.uniform(3, 9),
            phase=rng.random() * (cues.steps is None),
            vigour=vigour,
            faults=0 if is_clean else _FAULTS,
        )
        self._cues, self._fps = cues, fps
        self._times = np.cumsum(vigour * np.diff(cues.frames, prepend=cues.frames[0]))
        self._times *= USUAL_FPS / fps
        if "cadence" in cues.held:
            self._traits["cycle"] = float(2 / np.exp(cues.held["cadence"][0]))
        if cues.steps is not None:
            self._times = (
                gaussian_filter1d(cues.steps, 1, mode="nearest") * self._traits["cycle"] / 2
            )

    def rehearse(self, backends: Backends) -> None:
        """Changes one trait at a time, until the walk has the held measures."""
        names = [name for name in self._cues.held if MEASURES[name].traits]
        start = dict(self._traits)
        walking = at_usual_rate(np.flatnonzero(self._cues.is_walking), self._fps)[:_REHEARSED]

        def cost(traits: Traits) -> float:
            walk = torch.tensor(aligned(self._render(traits, walking))).float()
            misses = [
                (MEASURES[n].read(walk, backends) - self._cues.held[n]) / MEASURES[n].step
                for n in names
            ]
            strayed = sum(((traits[n] - start[n]) / np.ptp(_RANGES[n])) ** 2 for n in _RANGES)
            return float(np.sum(np.square(np.concatenate(misses))) + _STRAYING * strayed)

        if not (names and len(walking)):
            return
        free = dict.fromkeys(trait for name in names for trait in MEASURES[name].traits)
        best = cost(self._traits)
        for narrowing in (None, *_NARROWINGS):
            for trait in (each for each in free if best > _NEAR_ENOUGH**2):
                for value in _tries(self._traits[trait], _RANGES[trait], narrowing):
                    if (tried := cost(self._traits | {trait: value})) < best:
                        best, self._traits = tried, self._traits | {trait: value}

    def walk(self) -> Iterator[Masks]:
        """A raw silhouette for each frame of the cues."""
        for start in range(0, len(self._times), _PIECE):
            yield from self._render(
                self._traits, np.arange(len(self._times))[start : start + _PIECE]
            )

    def _render(self, traits: Traits, rows: np.ndarray) -> Masks:
        scene = self._scene
        scene = replace(
            scene, azimuth=np.take(scene.azimuth, rows), vigour=np.take(scene.vigour, rows)
        )
        return render(
            traits, scene, self._times[rows], np.random.default_rng([self._seed, rows[0]])
        )


def _tries(now: float, limits: tuple[float, float], narrowing: float | None) -> Array:
    if narrowing is None:
        return np.linspace(*limits, _FIRST_TRIES)
    return np.asarray(np.clip(now + np.ptp(limits) * narrowing * np.array([-1, 1]), *limits))
