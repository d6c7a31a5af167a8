"""Whether the film was edited at a person's place, in a way that is no cut of the whole picture."""

from collections.abc import Sequence

import cv2
import numpy as np

from privkit._tracking.boxes import Floats
from privkit._tracking.views import Timeline, View
from privkit._types.geometry import Box

_GRID = (12, 24)
# A step that changes a box this much more than the others hides a jump cut.
_JOLT_RATIO, _JOLT_LEVELS = 2.5, 8
_STILL_THERE_FROM = 0.7
_SMALLEST_JUDGED = 8
_UNCUT_LEVELS = 10

_DISSOLVE_SECONDS, _DISSOLVE_FRAMES = 1.5, 12
_SCENE_GONE_BELOW, _SCENE_UNMIXED_FROM = 0.5, 0.9
_PLACE_GONE_BELOW = 0.8
# How far frames may stray from a blend of the first and the last, as a share of how those differ.
_BLEND_WITHIN = 0.3
_HALF_WAY, _UNMIXED_UP_TO = 0.3, 0.15


def is_jolt(
    change: float, usual: Sequence[float], place: Floats, before: View, after: View
) -> bool:
    """The flow's error leaps, and what the place showed is nowhere near it in the next frame."""
    middle = sorted(usual)[len(usual) // 2] if usual else _JOLT_LEVELS
    return change > _JOLT_RATIO * middle + _JOLT_LEVELS and not is_left_alone(place, before, after)


def is_left_alone(place: Floats, before: View, after: View) -> bool:
    """Whether what the place showed is still there or nearby, as when a van passes for a cut."""
    if np.abs(before.crop(place, _GRID) - after.crop(place, _GRID)).mean() <= _UNCUT_LEVELS:
        return True
    inside = Box.around(*place * before.scale).intersection(Box(0, 0, *before.grey.shape[::-1]))
    shorter, longer = sorted((inside.width, inside.height))
    if shorter < _SMALLEST_JUDGED:
        return False
    trunk = before.grey[inside.grown(-shorter // 10).slices]
    nearby = after.grey[inside.grown(longer // 4).slices]
    return bool(cv2.matchTemplate(nearby, trunk, cv2.TM_CCOEFF_NORMED).max() >= _STILL_THERE_FROM)


def dissolve_start(views: Sequence[View], place: Floats | None, timeline: Timeline) -> int | None:
    """The frame from which the whole scene has just changed, or the place, if any, by blending."""
    recent = [view for view in views if views[-1].time - view.time <= _DISSOLVE_SECONDS]
    if len(recent) < 3:
        return None
    first, last = recent[0], recent[-1]
    between = recent[-2 : 0 : -max(1, len(recent) // _DISSOLVE_FRAMES)]
    if timeline.likeness(first, last) < _SCENE_GONE_BELOW:
        unmixed = (v for v in between if timeline.likeness(first, v) >= _SCENE_UNMIXED_FROM)
        return next(unmixed, first).index + 1
    if place is None:
        return None
    ends = _rows([first, last], place)
    change = ends[1] - ends[0]
    if change @ change <= (1 - _PLACE_GONE_BELOW) * (ends**2).sum() + len(change) * 4:
        return None
    shares = {}
    for view in between:
        so_far = _rows([view], place)[0] - ends[0]
        share = shares[view] = so_far @ change / (change @ change)
        if np.linalg.norm(so_far - share * change) > _BLEND_WITHIN * np.linalg.norm(change):
            return None
    if all(abs(share - 0.5) > _HALF_WAY for share in shares.values()):
        return None
    return (
        next((view for view, share in shares.items() if share <= _UNMIXED_UP_TO), first).index + 1
    )


def _rows(views: Sequence[View], place: Floats) -> Floats:
    rows = np.array([view.crop(place, _GRID).ravel() for view in views])
    return np.asarray(rows - rows.mean(axis=1, keepdims=True))
