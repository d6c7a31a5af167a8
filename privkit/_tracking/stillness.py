"""Since when each place in the picture has looked as it does now."""

import cv2
import numpy as np

from privkit._tracking.views import View
from privkit._types.geometry import Box

_CHANGED_LEVELS = 12
_STILL_PERCENT = 90


class Stillness:
    def __init__(self, first: View) -> None:
        self._picture = first.thumbnail.copy()
        self._since = np.full(first.thumbnail.shape, first.index)
        self._latest = first

    def add(self, view: View) -> None:
        changed = cv2.absdiff(view.thumbnail, self._picture) > _CHANGED_LEVELS
        self._picture[changed], self._since[changed] = view.thumbnail[changed], view.index
        self._latest = view

    def since(self, box: Box) -> int:
        return int(
            np.percentile(self._since[self._latest.in_thumbnail(box).slices], _STILL_PERCENT)
        )
