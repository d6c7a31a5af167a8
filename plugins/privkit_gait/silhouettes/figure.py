"""Which white pixels of a frame are the walker."""

from collections.abc import Iterable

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


def shows_two(masks: Iterable[NDArray[np.bool_]]) -> bool:
    """Whether a second figure walks beside the first.

    A leg or a bag that poor segmentation cuts off looks like one for a while, so the weaker the
    sign, the more frames must show it.
    """
    large, apart, small = np.array([_signs_of_two(mask) for mask in masks if mask.any()]).T
    return bool((large & apart).sum() > 5 or large.mean() > 1 / 4 or small.mean() > 1 / 2)


def _signs_of_two(mask: NDArray[np.bool_]) -> tuple[bool, bool, bool]:
    """Beside the largest piece: a large one, one wholly apart from it, and even a child's."""
    stats = cv2.connectedComponentsWithStats(mask.astype(np.uint8))[2][1:]
    stats = stats[np.argsort(-stats[:, cv2.CC_STAT_AREA])]
    starts, sizes, areas = stats[:, :2], stats[:, 2:4], stats[:, cv2.CC_STAT_AREA]
    shared = np.minimum(starts + sizes, starts[0] + sizes[0]) - np.maximum(starts, starts[0])
    columns, rows = shared[1:, 0] / sizes[1:, 0], shared[1:, 1] / sizes[0, 1]
    large = (areas[1:] > 0.4 * areas[0]) & (rows > 0.6)
    small = (areas[1:] > 0.08 * areas[0]) & (rows > 0.3) & (columns < 0.3)
    return bool(large.any()), bool((columns[large] <= 0).any()), bool(small.any())
