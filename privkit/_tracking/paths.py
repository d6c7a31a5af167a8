"""Where optical flow takes boxes through a run of frames."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from privkit._tracking.views import Floats, View, follow_points

# Shares of a box: a trunk, or the middle of a face. The rest is often background.
_POINTS = np.stack(np.meshgrid([0.35, 0.5, 0.65], [0.2, 0.35, 0.5, 0.65]), -1).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Path:
    boxes: Floats
    """For each frame: left, top, right and bottom."""
    changes: Floats
    """For each step, how much the inside of the box changed, in levels."""

    def reversed(self) -> "Path":
        return Path(self.boxes[::-1], self.changes[::-1])


def carry(boxes: Sequence[Sequence[float]], views: Sequence[View]) -> list[Path]:
    """From the first view to the last. A box whose points are all lost keeps its speed."""
    if not boxes:
        return []
    places, changes = [np.array(boxes, float)], [np.empty((0, len(boxes)))]
    speed = np.zeros((len(boxes), 2))
    for first, second in pairwise(views):
        corner, size = places[-1][:, None, :2], (places[-1][:, 2:] - places[-1][:, :2])[:, None]
        points = (corner + _POINTS * size) * first.scale
        shifts, change = follow_points(first.grey, second.grey, points)
        shift = _median(shifts.reshape(len(boxes), -1, 2)) / first.scale
        speed = np.where(np.isnan(shift), speed, shift)
        places.append(places[-1] + np.tile(speed, 2))
        # A cut changes all of a box, and a limb or a post only part of it.
        least = np.sort(change.reshape(len(boxes), -1))[:, len(_POINTS) // 4]
        changes.append(np.nan_to_num(least)[None])
    all_places, all_changes = np.stack(places, axis=1), np.concatenate(changes).T
    return [Path(*each) for each in zip(all_places, all_changes, strict=True)]


def _median(values: Floats) -> Floats:
    """Over each box's points that were not lost."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.asarray(np.nanmedian(values, axis=1))


def landed(path: Floats, end: Sequence[float]) -> Floats:
    """The path, bent just enough that it ends inside `end`, or around it.

    It keeps its own size, since a find is cut short by the frame's edge and by things in front.
    """
    near, far = np.subtract(end, path[-1]).reshape(2, 2)
    miss = np.clip(0, np.minimum(near, far), np.maximum(near, far))
    return np.asarray(path + np.linspace(0, 1, len(path))[:, None] * np.tile(miss, 2))


def centres(boxes: Floats) -> Floats:
    return np.asarray((boxes[..., :2] + boxes[..., 2:]) / 2)


def around(first: Floats, second: Floats) -> Floats:
    lowest, highest = np.minimum(first, second), np.maximum(first, second)
    return np.concatenate([lowest[..., :2], highest[..., 2:]], axis=-1)


def iou(first: Floats, second: Floats) -> Floats:
    shared = _shared(first, second)
    return np.asarray(shared / (_area(first) + _area(second) - shared))


def overlap(first: Floats, second: Floats) -> Floats:
    """As a share of the smaller box."""
    return np.asarray(_shared(first, second) / np.minimum(_area(first), _area(second)))


def _shared(first: Floats, second: Floats) -> Floats:
    sides = np.minimum(first, second)[..., 2:] - np.maximum(first, second)[..., :2]
    return np.asarray(sides.clip(min=0).prod(axis=-1))


def _area(boxes: Floats) -> Floats:
    return np.asarray((boxes[..., 2:] - boxes[..., :2]).prod(axis=-1).clip(min=1e-9))
