"""Whether one person faded into another, too slowly for any frame to be a cut."""

from collections.abc import Sequence

import cv2
import numpy as np

from privkit._tracking.views import View, as_seen_from, likeness
from privkit._types.geometry import Box

_SECONDS = 1.5
_SCENE_GONE_BELOW = 0.5
_PLACE_GONE_BELOW = 0.8
_GRID = (12, 24)
# How far frames may stray from a blend of the first and the last, as a share of how those differ.
_BLEND_WITHIN = 0.3


def has_dissolved(views: Sequence[View], place: Box) -> bool:
    """Either the whole scene has just changed, or the place has, by blending and not by motion."""
    recent = [view for view in views if views[-1].time - view.time <= _SECONDS]
    first, last = recent[0], recent[-1]
    if likeness(as_seen_from(first, last), last.thumbnail) < _SCENE_GONE_BELOW:
        return True
    if len(recent) < 3:
        return False
    crop = Box.around(*(edge * last.scale for edge in place)).slices
    crops = [cv2.resize(view.grey[crop], _GRID, interpolation=cv2.INTER_AREA) for view in recent]
    rows = np.reshape(crops, (len(crops), -1)).astype(float)
    rows -= rows.mean(axis=1, keepdims=True)
    change = rows[-1] - rows[0]
    if change @ change <= (1 - _PLACE_GONE_BELOW) * (rows[[0, -1]] ** 2).sum() + len(change) * 4:
        return False
    shares = (rows - rows[0]) @ change / (change @ change)
    strays = np.linalg.norm(rows - rows[0] - shares[:, None] * change, axis=1)
    return bool(strays.max() <= _BLEND_WITHIN * np.linalg.norm(change))
