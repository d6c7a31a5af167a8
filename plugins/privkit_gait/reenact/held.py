"""The measures that a lab can carry into the new walk, and how finely."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.signal import hilbert
from torch import Tensor

from privkit import Backends
from privkit_gait.options import GaitOptions
from privkit_gait.roles import CLASSIFIER
from privkit_gait.silhouettes import measures
from privkit_gait.silhouettes.alignment import Masks
from privkit_gait.walker.body import Array

USUAL_FPS = 25
_TIMING_STEP = 1 / 8


@dataclass(frozen=True)
class Measure:
    read: Callable[[Tensor, Backends], Array]
    step: float
    """It is rounded to a multiple of this."""
    traits: tuple[str, ...]
    """What the new walker may change to match it."""
    unit: str


def _plain(read: Callable[[Tensor], float | Tensor]) -> Callable[[Tensor, Backends], Array]:
    return lambda walk, _: np.array([float(read(walk))])


def _relative(read: Callable[[Tensor], float]) -> Callable[[Tensor, Backends], Array]:
    return lambda walk, _: np.log([max(read(walk), 1e-3)])


def _chances(walk: Tensor, backends: Backends) -> Array:
    with torch.no_grad():
        return np.asarray(backends.get(CLASSIFIER).logits(walk[None])[0].softmax(dim=0), float)


MEASURES = {
    "cadence": Measure(_relative(measures.step_rate), 0.04, (), "as a share"),
    "step-length": Measure(_relative(measures.stride_width), 0.06, ("hip_swing",), "as a share"),
    "lean": Measure(_plain(measures.trunk_lean), 1.0, ("lean", "side_lean"), "in degrees"),
    "trunk's bend": Measure(_plain(measures.trunk_bend), 0.25, ("hunch",), "in pixels"),
    "asymmetry": Measure(_plain(measures.asymmetry), 0.05, ("limp",), "from 0 to 1"),
    "arm-swing": Measure(_plain(measures.arm_swing), 0.2, ("arm_swing",), "in pixels"),
    "classifier": Measure(_chances, 0.25, ("limp", "side_lean"), "in its chances"),
}
_STANDS_FOR = {"trunk": ("lean", "trunk's bend"), "steps": ("cadence", "step-length", "asymmetry")}


def measures_in(options: GaitOptions) -> dict[str, Measure]:
    names = {each for name in options.hold for each in _STANDS_FOR.get(name, (name,))}
    return {name: measure for name, measure in MEASURES.items() if name in names}


def held_values(walk: Tensor, options: GaitOptions, backends: Backends) -> dict[str, Array]:
    values = {}
    for name, measure in measures_in(options).items():
        step = measure.step * options.hold_precision
        values[name] = step * np.round(measure.read(walk, backends) / step)
    return values


def at_usual_rate(rows: NDArray[np.intp], fps: float) -> NDArray[np.intp]:
    """Measures are taken at 25 frames a second, so a video's frames are repeated or skipped."""
    return np.take(rows, np.arange(0, len(rows) - 1e-3, round(fps / USUAL_FPS, 3)).astype(int))


def step_times(walk: Masks, fps: float, options: GaitOptions) -> Array:
    """For each frame, the steps taken so far. It is a whole number where the legs are widest."""
    frames = torch.tensor(walk).float()
    spreads, rate = (
        measures.leg_spreads(frames).numpy(),
        measures.step_rate(frames[at_usual_rate(np.arange(len(walk)), fps)]) * USUAL_FPS / fps,
    )
    spectrum = np.fft.rfft(spreads - spreads.mean(), 4 * len(walk))
    near = np.exp(-(((np.fft.rfftfreq(4 * len(walk)) - rate) / (0.4 * rate)) ** 2))
    phase = np.unwrap(np.angle(hilbert(np.fft.irfft(spectrum * near))[: len(walk)])) / (2 * np.pi)
    step = _TIMING_STEP * options.hold_precision
    return np.asarray(step * np.round(phase / step))
