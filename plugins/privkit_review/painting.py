"""Correcting an outline: by a stroke of the brush, or by a click on a patch of one colour."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from privkit import Box, Mask, UsageError

Point = tuple[int, int]

# A click reaches so far, as a share of the person's size, and is worked out at this many pixels.
_REACH, _SIDE = 0.22, 220
_PATCH_SCALE, _SMALLEST_PATCH = 220, 60


def stroke(points: Sequence[Point], radius: int, bounds: Box) -> Mask:
    path = np.array([*points, points[-1]], np.int32)
    box = Box.around(*path.min(axis=0), *path.max(axis=0)).grown(radius + 1).intersection(bounds)
    canvas = np.zeros((max(1, box.height), max(1, box.width)), np.uint8)
    cv2.polylines(canvas, [path - np.array(box[:2], np.int32)], False, (1,), 2 * radius)
    return Mask(box, canvas[: box.height, : box.width].view(bool))


def patch_at(point: Point, picture: Image.Image, bounds: Box, person: Box) -> Mask:
    """`picture` may be smaller than `bounds`. No model is asked, as those may be busy."""
    from skimage.segmentation import felzenszwalb

    x, y = min(point[0], bounds.right - 1), min(point[1], bounds.bottom - 1)
    reach = max(4, round(_REACH * max(person.width, person.height)))
    box = Box(x, y, x + 1, y + 1).grown(reach).intersection(bounds)
    zoom, across = _SIDE / (2 * reach), picture.width / bounds.width
    size = max(2, round(box.width * zoom)), max(2, round(box.height * zoom))
    part = (box.left * across, box.top * across, box.right * across, box.bottom * across)
    part = (*part[:2], min(part[2], picture.width), min(part[3], picture.height))
    near = np.asarray(picture.resize(size, Image.Resampling.BILINEAR, part))
    patches = felzenszwalb(near, _PATCH_SCALE, 0.8, _SMALLEST_PATCH)
    row, column = (y - box.top) * size[1] // box.height, (x - box.left) * size[0] // box.width
    clicked = cv2.blur((patches == patches[row, column]).astype(np.float32), (3, 3))
    # A little wide, so that no thin line is left between two patches.
    return Mask(box, cv2.resize(clicked, (box.width, box.height)) > 0.2)


def painted(mask: Mask, change: Mask, *, adds: bool) -> Mask:
    whole = mask.box.union(change.box) if adds and change.area else mask.box
    old, new = mask.within(whole), change.within(whole)
    pixels = old | new if adds else old & ~new
    if not (edges := Image.fromarray(pixels).getbbox()):
        raise UsageError("That would leave nothing of the outline. Use 'Not a person' instead.")
    return Mask(Box(*edges).moved(whole.left, whole.top), pixels[Box(*edges).slices])
