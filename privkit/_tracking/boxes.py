"""Sums on boxes as arrays, whose last axis is left, top, right and bottom."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

TOUCHING_FROM = 0.3

# A face or a bust moves about as far as a body that is this many times as long as it is narrow.
_LENGTH_PER_WIDTH = 2.5
_LEAST_SIZE = 24


def as_array(boxes: Iterable[Sequence[float] | Floats]) -> Floats:
    return np.array(list(boxes), float).reshape(-1, 4)


def centres(boxes: Floats) -> Floats:
    return np.asarray((boxes[..., :2] + boxes[..., 2:]) / 2)


def sides(boxes: Floats) -> Floats:
    return np.asarray(boxes[..., 2:] - boxes[..., :2])


def shifted(boxes: Floats, shifts: Floats) -> Floats:
    return np.asarray(boxes + np.concatenate([shifts, shifts], axis=-1))


def size_of(box: Floats) -> float:
    """The unit in which someone's motion is measured: about the height of a standing person."""
    shorter, longer = sorted(sides(box).tolist())
    return float(max(longer, _LENGTH_PER_WIDTH * shorter, _LEAST_SIZE))


def around(first: Floats, second: Floats) -> Floats:
    lowest, highest = np.minimum(first, second), np.maximum(first, second)
    return np.concatenate([lowest[..., :2], highest[..., 2:]], axis=-1)


def iou(first: Floats, second: Floats) -> Floats:
    shared = _shared(first, second)
    return np.asarray(shared / (area(first) + area(second) - shared))


def overlap(first: Floats, second: Floats) -> Floats:
    """As a share of the smaller box."""
    return np.asarray(_shared(first, second) / np.minimum(area(first), area(second)))


def most_overlap(boxes: Floats, others: Floats) -> Floats:
    return np.asarray(overlap(boxes[:, None], others).max(axis=1, initial=0))


def overlap_among(boxes: Floats) -> Floats:
    """For each box, its greatest overlap with another."""
    return np.asarray((overlap(boxes[:, None], boxes) - np.eye(len(boxes))).max(axis=1, initial=0))


def area(boxes: Floats) -> Floats:
    return np.asarray(np.maximum(sides(boxes).prod(axis=-1), 1e-9))


def _shared(first: Floats, second: Floats) -> Floats:
    lengths = np.minimum(first, second)[..., 2:] - np.maximum(first, second)[..., :2]
    return np.asarray(np.maximum(lengths, 0).prod(axis=-1))
