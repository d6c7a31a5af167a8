"""Where in a photo noise shows least."""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Pixels
from privkit_removal.targets import Boxes

# The mean difference from the local average at which texture hides the whole budget.
_FULL_TEXTURE = 8
_SKIN_CR, _SKIN_CB = (138, 173), (85, 127)
_SKIN_SHARE = 0.3
_REACH, _FACE_REACH = 0.08, 0.01
# Shares of the budget: far from the people, and on smooth areas. Pressure doubles both.
_FAR_SHARE, _SMOOTH_SHARE = 0.35, 0.25
# In levels, which holds the PSNR above 31 dB. A budget above 16 raises it.
_MOST_RMS = 7.0


class Allowance:
    """How much each pixel may change."""

    def __init__(self, pixels: Pixels, people: Boxes, faces: Boxes) -> None:
        size = pixels.shape[0], pixels.shape[1]
        # Eyes and mouth are texture too, but that is where everyone looks.
        on_faces = nearness(faces, *size, _FACE_REACH) if len(faces) else 0
        self._hiding = np.minimum(masking(pixels), 1 - (1 - _SKIN_SHARE) * on_faces)
        self._near = nearness(people, *size, _REACH)

    def levels(self, budget: int, pressure: float) -> NDArray[np.float32]:
        far, smooth = (each * (1 + pressure) for each in (_FAR_SHARE, _SMOOTH_SHARE))
        levels = budget * (far + (1 - far) * self._near) * (smooth + (1 - smooth) * self._hiding)
        most = _MOST_RMS * max(1, budget / 16)
        return np.asarray(levels * min(1, most / np.sqrt(np.square(levels).mean())), np.float32)


def _blur(plane: NDArray[np.generic], sigma: float) -> NDArray[np.float32]:
    return np.asarray(cv2.GaussianBlur(plane.astype(np.float32), (0, 0), sigma), np.float32)


def masking(pixels: Pixels) -> NDArray[np.float32]:
    """How well each pixel hides noise: 0 on sky and walls, 1 in texture, and less on skin."""
    luma, cr, cb = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb).transpose(2, 0, 1)
    texture = _blur(np.abs(luma - _blur(luma, 2)), 2) / _FULL_TEXTURE
    skin = (_SKIN_CR[0] < cr) & (cr < _SKIN_CR[1]) & (_SKIN_CB[0] < cb) & (cb < _SKIN_CB[1])
    return np.asarray(texture.clip(0, 1) * (1 - (1 - _SKIN_SHARE) * _blur(skin, 2)), np.float32)


def nearness(boxes: Boxes, height: int, width: int, reach: float) -> NDArray[np.float32]:
    """1 in the boxes, fading to 0 around them so that the noise draws no outline."""
    outside = np.ones((height, width), np.uint8)
    for left, top, right, bottom in (boxes * [width, height, width, height]).astype(int):
        outside[top : bottom + 1, left : right + 1] = 0
    distance = cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.asarray(np.exp(-((distance / (reach * max(height, width))) ** 2)), np.float32)
