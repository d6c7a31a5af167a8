"""Arithmetic on vectors that lie along an array's last axis."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]

DOWN, AWAY = np.array([0.0, 1, 0]), np.array([0.0, 0, 1])


def dot(first: Floats, second: Floats) -> Floats:
    """It keeps the last axis, so that the result can scale vectors."""
    return np.asarray((first * second).sum(axis=-1, keepdims=True))


def length(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(dot(vectors, vectors)))


def unit(vectors: Floats) -> Floats:
    return vectors / (length(vectors) + 1e-12)


def cross(first: Floats, second: Floats) -> Floats:
    """NumPy's own takes five times as long on small arrays."""
    after, before = [1, 2, 0], [2, 0, 1]
    return first[..., after] * second[..., before] - first[..., before] * second[..., after]


def square_to(vectors: Floats, axis: Floats) -> Floats:
    """The nearest direction at a right angle to a unit axis. There is always one."""
    nudged = vectors + np.array([1e-5, 2e-5, 3e-5])
    return unit(nudged - dot(nudged, axis) * axis)


def frame(left: Floats, up: Floats) -> Floats:
    """Rows for a body's left, up and forward. `point @ frame` takes a point out of the body."""
    up = unit(up)
    left = square_to(left, up)
    return np.stack([left, up, cross(left, up)], axis=-2)


def ramp(value: ArrayLike, start: float, end: float) -> Floats:
    return np.asarray(np.clip((np.asarray(value) - start) / (end - start), 0, 1))
