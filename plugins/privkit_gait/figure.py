"""Which white pixels of a frame are the walker."""

import cv2
import numpy as np
from numpy.typing import NDArray

_SPECK_SHARE = 0.01
# As a share of the figure's height. Poor segmentation can cut off a head or a foot.
_WIDEST_GAP = 0.2


def figure_in(mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """The largest piece and those near it. A stray blob would otherwise set the body's scale."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    if count == 2:
        return mask.astype(np.uint8)
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(count) > 0)
    starts, ends = stats[:, :2], stats[:, :2] + stats[:, 2:4]
    kept = np.arange(count) == areas.argmax()
    while True:
        start, end = starts[kept].min(axis=0), ends[kept].max(axis=0)
        gaps = np.maximum(starts - end, start - ends).max(axis=1)
        near = (gaps <= _WIDEST_GAP * (end - start)[1]) & (areas >= _SPECK_SHARE * areas.max())
        if np.array_equal(near, kept):
            return np.asarray(kept.astype(np.uint8)[labels])
        kept = near


def shows_two(mask: NDArray[np.bool_]) -> bool:
    """Whether two large pieces stand side by side, and not one above the other."""
    pieces = cv2.connectedComponentsWithStats(mask.astype(np.uint8))[2][1:].tolist()
    if len(pieces) < 2:
        return False
    (_, top, _, height, area), (_, other_top, _, other_height, other_area) = sorted(
        pieces, key=lambda piece: -piece[cv2.CC_STAT_AREA]
    )[:2]
    shared_rows = min(top + height, other_top + other_height) - max(top, other_top)
    return bool(other_area > 0.4 * area and shared_rows > 0.6 * height)
