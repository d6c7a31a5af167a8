"""Squares of a picture at any turn. A point or a line is a complex number here."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Pixels


def as_complex(points: Sequence[Sequence[float]] | NDArray[np.float32]) -> NDArray[np.complex128]:
    return np.asarray(np.asarray(points, float) @ (1, 1j))


def direction(line: complex) -> complex:
    return line / abs(line) if line else 1


def upright_crop(pixels: Pixels, centre: complex, top_edge: complex, side: int) -> Pixels:
    window = Box.around(centre.real, centre.imag, centre.real, centre.imag)
    window = window.grown(math.ceil(0.71 * abs(top_edge)) + 2)
    window = window.intersection(Box(0, 0, pixels.shape[1], pixels.shape[0]))
    if not window.area:
        return np.zeros((side, side, 3), np.uint8)
    # Sampling something large without averaging first would alias.
    step = max(1, int(abs(top_edge) / side))
    size = (max(1, window.width // step), max(1, window.height // step))
    source = cv2.resize(pixels[window.slices], size, interpolation=cv2.INTER_AREA)
    across = top_edge / side
    first = centre - across * (side - 1) / 2 * (1 + 1j) - complex(window.left, window.top)
    matrix = np.array(
        [[across.real, -across.imag, first.real], [across.imag, across.real, first.imag]]
    )
    matrix *= np.divide(size, (window.width, window.height))[:, None]
    matrix[:, 2] -= 0.5
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    crop = cv2.warpAffine(source, matrix, (side, side), None, flags, cv2.BORDER_REPLICATE)
    return np.asarray(crop, np.uint8)


def in_picture(
    fractions: NDArray[np.float32], centre: complex, top_edge: complex
) -> NDArray[np.float32]:
    """Points with a depth, from fractions of the square to the picture's pixels."""
    x, y, depth = fractions.T
    places = centre + top_edge * (x - 0.5 + 1j * (y - 0.5))
    return np.column_stack([places.real, places.imag, depth * abs(top_edge)]).astype(np.float32)
