"""The shapes that a cover can have. Each has a smooth edge, wholly outside what it hides."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from privkit import Box, Mask

Edges = tuple[float, float, float, float]
"""Left, top, right and bottom, which need not be whole pixels."""

# Notches and gaps up to twice this share of the mask's size are bridged.
_HOLLOWS = 0.025


class Shape(NamedTuple):
    box: Box
    """Where it lies, inside the picture."""
    depth: NDArray[np.float32]
    """How far each pixel's centre is inside the edge. From 0.5 a pixel is wholly covered."""


def box_around(edges: Edges, margin: float, bounds: Box, *, rounded: bool) -> Shape:
    """Rounded corners take as much of the margin as they can, and stay a pixel from the box."""
    left, top, right, bottom = edges
    outer = Box.around(left - margin, top - margin, right + margin, bottom + margin)
    box = outer.intersection(bounds)
    half_width, half_height = (right - left) / 2 + margin, (bottom - top) / 2 + margin
    across = half_width - np.abs(_centres(box.left, box.right) - (left + right) / 2)
    down = half_height - np.abs(_centres(box.top, box.bottom) - (top + bottom) / 2)
    depth = np.minimum(across, down[:, None])
    if rounded:
        radius = min((margin * math.sqrt(2) - 1) / (math.sqrt(2) - 1), half_width, half_height)
        rows, columns = down < radius, across < radius
        depth[np.ix_(rows, columns)] = radius - np.hypot(
            radius - across[columns], radius - down[rows, None]
        )
    return Shape(box, depth)


def outline_around(mask: Mask, margin: int, bounds: Box) -> Shape:
    """The mask widened by the margin, without its jags and notches."""
    import cv2

    hollows = 2 + round(_HOLLOWS * max(mask.box.width, mask.box.height))
    softness = max(3, min(margin, hollows) | 1)
    room = hollows + softness
    around = mask.box.grown(margin + room).intersection(bounds.grown(room))
    box = mask.box.grown(margin + 1).intersection(bounds)
    if not (box.area and mask.area):
        return Shape(box, np.full((box.height, box.width), -1, np.float32))

    away = _distance_to(mask.within(around))
    # Growing too far and shrinking back again closes every narrower hollow.
    depth = _distance_to(away > margin + hollows) - hollows - 0.25
    for _ in range(2):
        depth = np.asarray(cv2.blur(depth, (softness, softness)), np.float32)
    crop = box.moved(-around.left, -around.top).slices
    return Shape(box, np.maximum(depth[crop], min(margin, 2) + 0.5 - away[crop]))


def _centres(start: int, stop: int) -> NDArray[np.float32]:
    return np.arange(start, stop, dtype=np.float32) + 0.5


def _distance_to(marked: NDArray[np.bool_]) -> NDArray[np.float32]:
    import cv2

    distance = cv2.distanceTransform((~marked).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    # With nothing marked, OpenCV gives a number so large that a blur would lose all precision.
    return np.minimum(distance, sum(marked.shape), dtype=np.float32)
