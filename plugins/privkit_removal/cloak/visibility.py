"""Where in a photo noise shows least."""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Pixels
from privkit_removal.targets import Boxes

# The mean difference from the local average at which texture hides the whole budget.
_FULL_TEXTURE = 6
_SKIN_CR, _SKIN_CB = (138, 173), (85, 127)
_SKIN_SHARE = 0.5
_REACH = 0.12


def _blur(plane: NDArray[np.generic], sigma: float) -> NDArray[np.float32]:
    return np.asarray(cv2.GaussianBlur(plane.astype(np.float32), (0, 0), sigma), np.float32)


def masking(pixels: Pixels) -> NDArray[np.float32]:
    """How well each pixel hides noise: 0 on sky and walls, 1 in texture, and less on skin."""
    luma, cr, cb = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb).transpose(2, 0, 1)
    texture = _blur(np.abs(luma - _blur(luma, 2)), 2) / _FULL_TEXTURE
    skin = (_SKIN_CR[0] < cr) & (cr < _SKIN_CR[1]) & (_SKIN_CB[0] < cb) & (cb < _SKIN_CB[1])
    return np.asarray(texture.clip(0, 1) * (1 - (1 - _SKIN_SHARE) * _blur(skin, 2)), np.float32)


def nearness(boxes: Boxes, height: int, width: int) -> NDArray[np.float32]:
    """1 in the boxes, fading to 0 around them so that the noise draws no outline."""
    outside = np.ones((height, width), np.uint8)
    for left, top, right, bottom in (boxes * [width, height, width, height]).astype(int):
        outside[top : bottom + 1, left : right + 1] = 0
    distance = cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.asarray(np.exp(-((distance / (_REACH * max(height, width))) ** 2)), np.float32)
