"""Bringing out what deep shadow or haze hides from a detector, but not from a photo editor."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from privkit import Pixels
from privkit_face.search.finds import Numbers

_CELL = 8
# A place is left as it is from this brightness and this standard deviation, of 255.
_BRIGHT_ENOUGH, _VARIED_ENOUGH = 24, 8
# Darker places end up brighter than that, since all their detail lies in a few levels.
_STEEPNESS = 1.5
_MOST_GAIN = 24
_MOST_GAIN_FOR_HAZE = 6
_GAIN_STEPS = 10


def correction(brightness: ArrayLike, spread: ArrayLike) -> tuple[Numbers, Numbers]:
    """For places with this mean and standard deviation: what to take off, and then multiply by."""
    mean = np.asarray(brightness)
    for_haze = np.minimum(_VARIED_ENOUGH / np.add(spread, 0.1), _MOST_GAIN_FOR_HAZE)
    gain = np.maximum((_BRIGHT_ENOUGH / (mean + 0.1)) ** _STEEPNESS, for_haze).clip(1, _MOST_GAIN)
    wanted = 128 + (mean - 128) / gain
    return (mean - wanted / gain).clip(0), gain


def evened(pixels: Pixels) -> Pixels:
    """Dark places brightened and flat ones strengthened, each by what surrounds it."""
    size = pixels.shape[1::-1]
    grid = [max(1, side // _CELL) for side in size]
    red, green, blue = cv2.split(pixels)
    light = cv2.max(cv2.max(red, green), blue).astype(np.float32)
    means, squares = (
        cv2.resize(each, grid, interpolation=cv2.INTER_AREA) for each in (light, light * light)
    )
    variance = cv2.blur(squares, (5, 5)) - cv2.blur(means, (5, 5)) ** 2
    black, gain = correction(cv2.blur(means, (3, 3)), np.sqrt(variance.clip(0)))
    blacks, gains = (
        cv2.cvtColor(cv2.resize(each.round().astype(np.uint8), size), cv2.COLOR_GRAY2RGB)
        for each in (black, gain * _GAIN_STEPS)
    )
    return np.asarray(cv2.multiply(cv2.subtract(pixels, blacks), gains, scale=1 / _GAIN_STEPS))
