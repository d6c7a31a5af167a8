"""What to erase for one person: more than their mask, and in another shape."""

from functools import reduce

import cv2
import numpy as np

from privkit import Box, Mask, Sighting, union_within

_MARGIN_PIXELS = 3
# Shares of the person's size: the radius of the hollows that are filled, and the height of bumps.
_HOLLOWS = 0.5
_BUMPS = 0.03
_BUMPS_ALONG = 6
# The shape is worked out with the person at about this size, whatever the photo's.
_WORKING_SIZE = 256


def size_of(sighting: Sighting) -> int:
    return max(sighting.box.width, sighting.box.height)


def with_margin(sighting: Sighting, margin: float, bounds: Box, *, carried: bool = True) -> Mask:
    parts = [sighting.region, *(map(Mask.filled, sighting.carried) if carried else ())]
    return joined(parts).widened(_MARGIN_PIXELS + round(margin * size_of(sighting)), bounds)


def joined(masks: list[Mask]) -> Mask:
    box = reduce(Box.union, (mask.box for mask in masks))
    return Mask(box, union_within(masks, box))


def shapeless(mask: Mask, size: int, bounds: Box, rng: np.random.Generator) -> Mask:
    """The mask with its hollows filled and random bumps added, so that a seam gives no outline."""
    box = mask.box.grown(round((_HOLLOWS + _BUMPS) * size) + 2)
    scale = min(1, _WORKING_SIZE / size)
    grid = (max(1, round(box.width * scale)), max(1, round(box.height * scale)))
    exact = mask.within(box)
    small = cv2.resize(exact.view(np.uint8) * np.uint8(255), grid, interpolation=cv2.INTER_AREA)

    # Growing by the radius and shrinking by nearly as much again closes every narrower hollow.
    radius = _HOLLOWS * size * scale
    grown = cv2.distanceTransform((small == 0).view(np.uint8), cv2.DIST_L2, 0) <= radius
    depth = cv2.distanceTransform(grown.view(np.uint8), cv2.DIST_L2, 0)
    cells = [2 + round(_BUMPS_ALONG * side / size) for side in (box.height, box.width)]
    bumps = cv2.resize(rng.random(cells, np.float32), grid, interpolation=cv2.INTER_CUBIC)
    height = depth - radius + bumps * _BUMPS * size * scale
    rounded = exact | (cv2.resize(height, (box.width, box.height)) > 0)

    left, top, width, tall = cv2.boundingRect(rounded.view(np.uint8))
    used = Box(left, top, left + width, top + tall).moved(box.left, box.top).intersection(bounds)
    return Mask(used, Mask(box, rounded).within(used))
