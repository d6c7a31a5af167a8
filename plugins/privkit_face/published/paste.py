"""Putting an aligned square back where it was cut."""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Pixels
from privkit_face.alignment import warp

# Of the square's side. On the templates, brows, cheeks and chin lie further in than this.
_SOFT_RIM = 1 / 16


def paste_back(pixels: Pixels, square: Pixels, matrix: NDArray[np.float64]) -> Pixels:
    """A copy of `pixels` with the square that `matrix` cuts replaced, fading out at its rim.

    The fade is laid out on the square, so it is as narrow for a small face as for a large one,
    and the picture's own edge does not start one.
    """
    height, width = pixels.shape[:2]
    back = np.asarray(cv2.invertAffineTransform(matrix), np.float64)
    new = warp(square, back, max(height, width))[:height, :width]
    steps = np.arange(len(square), dtype=np.float32)
    fade = np.minimum(1, np.minimum(steps, steps[::-1]) / (len(square) * _SOFT_RIM))
    share = cv2.warpAffine(np.outer(fade, fade), back, (width, height))[..., None]
    return np.asarray((share * new + (1 - share) * pixels).round(), np.uint8)
