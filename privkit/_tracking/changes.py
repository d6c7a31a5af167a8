"""Noticing something between two key frames that is in neither, and that nobody accounts for."""

from collections.abc import Iterable, Mapping, Sequence

import cv2
import numpy as np

from privkit._tracking.views import Grey, View, as_seen_from
from privkit._types.geometry import Box

_CHANGED_LEVELS = 20
_SPECK = np.ones((3, 3), np.uint8)


def largest_change(
    views: Sequence[View], covered: Mapping[int, Iterable[Box]]
) -> tuple[int, float]:
    """Its frame's place in `views`, and its size as a share of the picture."""
    sizes = [0.0]
    for view in views[1:-1]:
        changed = _differs(view, views[0]) & _differs(view, views[-1])
        for box in covered.get(view.index, ()):
            changed[view.in_thumbnail(box).slices] = 0
        solid = cv2.morphologyEx(changed, cv2.MORPH_OPEN, _SPECK)
        areas = cv2.connectedComponentsWithStats(solid)[2][1:, cv2.CC_STAT_AREA]
        sizes.append(float(np.max(areas, initial=0)) / changed.size)
    return int(np.argmax(sizes)), max(sizes)


def _differs(view: View, key: View) -> Grey:
    """Beyond any level nearby in the key frame, since the camera's motion is known only roughly."""
    before = as_seen_from(key, view)
    brighter = cv2.subtract(view.thumbnail, cv2.dilate(before, _SPECK))
    darker = cv2.subtract(cv2.erode(before, _SPECK), view.thumbnail)
    return np.asarray(np.maximum(brighter, darker) > _CHANGED_LEVELS, np.uint8)
