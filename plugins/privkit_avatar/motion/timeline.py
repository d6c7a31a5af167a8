"""Filling and smoothing over time. Frames lie along an array's first axis."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, median_filter

from privkit_avatar.vectors import Floats, dot

# In seconds. A slip of a model lasts no longer, and no movement is over so soon.
_SLIP = 0.12


def filled(values: Floats, known: NDArray[np.bool_]) -> Floats:
    """Unknown frames lie on the line between the known ones, or repeat the nearest at an end."""
    at = np.flatnonzero(known)
    place = np.interp(np.arange(len(values)), at, np.arange(len(at)))
    before, after = values[at[np.floor(place).astype(int)]], values[at[np.ceil(place).astype(int)]]
    return np.asarray(before + (after - before) * (place % 1).reshape(-1, *[1] * (values.ndim - 1)))


def median(values: Floats, frames: float) -> Floats:
    size = [2 * int(frames / 2) + 1] + [1] * (values.ndim - 1)
    return np.asarray(median_filter(values, size, mode="nearest"))


def calm(values: Floats, seconds: float, fps: float) -> Floats:
    """For what changes slowly, such as someone's size."""
    steady = median(values, 2 * seconds * fps)
    return np.asarray(gaussian_filter1d(steady, seconds * fps / 2, axis=0, mode="nearest"))


def lively(vectors: Floats, seconds: float, fps: float, jitter: Floats | float) -> Floats:
    """Averages each vector with those nearby in time that differ by no more than about `jitter`.

    A resting hand stops trembling, and a fast one keeps its path and does not lag.
    """
    vectors, sigma = median(vectors, _SLIP * fps), max(seconds * fps, 0.7)
    frames, total, weights = np.arange(len(vectors)), np.zeros_like(vectors), np.zeros(1)
    for step in range(-round(2 * sigma), round(2 * sigma) + 1):
        other = vectors[(frames + step).clip(0, len(vectors) - 1)]
        apart = dot(other - vectors, other - vectors) / jitter**2 + (step / sigma) ** 2
        total, weights = total + np.exp(-apart / 2) * other, weights + np.exp(-apart / 2)
    return np.asarray(total / weights)


def stretches(flags: NDArray[np.bool_]) -> list[slice]:
    edges = np.flatnonzero(np.diff(np.r_[False, flags, False]))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]
