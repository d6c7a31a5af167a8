"""Whether a place looks the same in two pictures, give or take noise and compression."""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Pixels

_CELLS = 48
_MIN_CELL_PIXELS = 3


def same_share(
    first: Pixels, second: Pixels, inside: NDArray[np.bool_], *, luma: int, chroma: int
) -> float:
    """The share of the marked pixels that, slightly blurred, differ by at most these levels."""
    cell = (max(_MIN_CELL_PIXELS, max(inside.shape) // _CELLS),) * 2
    ours, theirs = (
        cv2.cvtColor(cv2.blur(each, cell), cv2.COLOR_RGB2YCrCb) for each in (first, second)
    )
    same = cv2.inRange(
        cv2.absdiff(ours, theirs), np.zeros(3), np.array([luma, chroma, chroma], float)
    )
    return float((same[inside] > 0).mean())
