"""Any mask as an array that says how strongly it claims each pixel."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from privkit._types.geometry import Box, Mask, Outline, PaintedMask, union_within

NONE, POSSIBLE, LIKELY, SURE, PAINTED = range(5)

_CRUMBS_BELOW = 0.02

Grades = NDArray[np.uint8]


def grades_of(mask: Mask, box: Box) -> Grades:
    """Lined up with `box`. A plain mask says nothing of doubt, so none of it is sure."""
    if isinstance(mask, Outline):
        parts = [Mask(mask.box, part).within(box) for part in (mask.pixels, mask.likely, mask.sure)]
        return np.asarray(np.sum(parts, axis=0, dtype=np.uint8))
    return mask.within(box) * np.uint8(PAINTED if isinstance(mask, PaintedMask) else LIKELY)


def outline_of(grades: Grades, box: Box) -> Outline:
    """In the smallest box that holds it."""
    used = extent_of(grades > NONE)
    inside = grades[used.slices]
    place = used.moved(box.left, box.top)
    return Outline(place, inside >= POSSIBLE, inside >= LIKELY, inside >= SURE)


def extent_of(pixels: NDArray[np.bool_]) -> Box:
    return Box(*(Image.fromarray(pixels).getbbox() or (0, 0, 0, 0)))


def without_crumbs(pixels: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Without the small islands, which would look like dirt on a cover, and flicker in a video."""
    import cv2

    _, labels, stats, _ = cv2.connectedComponentsWithStats(pixels.view(np.uint8))
    is_large = stats[:, cv2.CC_STAT_AREA] >= _CRUMBS_BELOW * pixels.sum()
    return np.asarray(pixels & is_large[labels])


def best_guess(mask: Mask) -> Mask | None:
    """The person's own shape, without what is there for caution. None if a box stands in for it."""
    if isinstance(mask, Outline):
        return Mask(mask.box, mask.likely) if mask.likely.any() else None
    return mask if isinstance(mask, PaintedMask) or not mask.pixels.all() else None


def united(masks: Sequence[Mask]) -> Mask:
    """One mask for the parts of one person. It is an outline if any of them is."""
    if len(masks) == 1:
        return masks[0]
    box = reduce(Box.union, (mask.box for mask in masks))
    if not any(isinstance(mask, Outline) for mask in masks):
        return Mask(box, union_within(masks, box))
    claims = (np.minimum(grades_of(m, box), SURE if best_guess(m) else POSSIBLE) for m in masks)
    return outline_of(reduce(np.maximum, claims), box)
