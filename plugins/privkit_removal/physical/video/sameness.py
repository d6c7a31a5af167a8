"""Whether a place looks the same in two pictures, give or take noise and compression."""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Pixels

_CELLS = 48
_MIN_CELL_PIXELS = 3
_NOISE_STRIDE = 16


def same_places(first: Pixels, second: Pixels, *, luma: int, chroma: int) -> NDArray[np.bool_]:
    """Where the two, slightly blurred, differ by at most these levels."""
    cell = (max(_MIN_CELL_PIXELS, max(first.shape[:2]) // _CELLS),) * 2
    ours, theirs = (
        cv2.cvtColor(cv2.blur(each, cell), cv2.COLOR_RGB2YCrCb) for each in (first, second)
    )
    # Video holds colour at half the size, so a pixel may have taken on its neighbour's.
    around = np.ones((3, 3), np.uint8)
    nearest = np.clip(theirs, cv2.erode(ours, around), cv2.dilate(ours, around))
    nearest[..., 0] = ours[..., 0]
    limits = np.array([luma, chroma, chroma], float)
    return np.asarray(cv2.inRange(cv2.absdiff(nearest, theirs), np.zeros(3), limits) > 0)


def colour_noise(first: Pixels, second: Pixels) -> int:
    """By how many levels most places differ in colour."""
    ours, theirs = (
        cv2.cvtColor(each[::_NOISE_STRIDE, ::_NOISE_STRIDE], cv2.COLOR_RGB2YCrCb)[..., 1:]
        for each in (first, second)
    )
    return int(np.median(np.abs(ours.astype(np.int16) - theirs)))
