"""Taking flicker and specks out of a result."""

import cv2
import numpy as np

from privkit_gait.silhouettes.alignment import Floats, Masks

_FLICKER_REACH = 0.1
_LARGEST_SPECK = 3


def steadied(depths: Floats) -> Floats:
    """Pulled towards the median over three frames, but never so far that a quick limb suffers."""
    padded = np.concatenate([depths[:1], depths, depths[-1:]])
    median = depths.clip(np.minimum(padded[:-2], padded[2:]), np.maximum(padded[:-2], padded[2:]))
    return np.asarray(depths + (median - depths).clip(-_FLICKER_REACH, _FLICKER_REACH))


def despeckled(depths: Floats) -> Floats:
    result = depths.copy()
    for frame in result:
        frame[_small_pieces(frame <= 0, 4)] = 0.5
        frame[_small_pieces(frame > 0, 8)] = -0.5
    return result


def _small_pieces(mask: Masks, connectivity: int) -> Masks:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(
        mask.astype(np.uint8), connectivity=connectivity
    )
    return np.asarray(
        np.take(stats[:, cv2.CC_STAT_AREA] <= _LARGEST_SPECK, labels.astype(int)) & mask
    )
