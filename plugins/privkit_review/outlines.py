"""A plan's masks as SVG paths, each with a spot for the person's number."""

from functools import lru_cache

import cv2
import numpy as np

from privkit import Box, Mask
from privkit_review.masks import decoded

_TOLERANCE_PIXELS = 0.8
_HEAD_SHARE = 0.25
_SPOT_GRID = 200


@lru_cache(maxsize=256)
def outline_of(text: str, box: Box) -> dict[str, object] | None:
    if not (mask := decoded(text, box)):
        return None
    # A whole box is mostly a face, which a number on it would hide.
    return {"path": _path(mask), "spot": None if mask.pixels.all() else _spot(mask)}


def _path(mask: Mask) -> str:
    inside, left, top = mask.pixels.view(np.uint8), mask.box.left, mask.box.top
    contours, _ = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    polygons = (cv2.approxPolyDP(each, _TOLERANCE_PIXELS, True)[:, 0].tolist() for each in contours)
    return "".join(
        "M" + " ".join(f"{x + left + 0.5},{y + top + 0.5}" for x, y in corners) + "Z"
        for corners in polygons
        if len(corners) > 2
    )


def _spot(mask: Mask) -> tuple[int, int]:
    """Deep in their own body. In a group, the place above a head is someone else's face."""
    head, step = int(_HEAD_SHARE * mask.box.height), 1 + mask.box.height // _SPOT_GRID
    body = np.pad(mask.pixels[head::step, ::step], 1).view(np.uint8)
    x, y = cv2.minMaxLoc(cv2.distanceTransform(body, cv2.DIST_L2, 3)[1:-1, 1:-1])[3]
    return mask.box.left + x * step, mask.box.top + head + y * step
