"""A plan's masks as SVG paths, each with a spot for the person's number."""

import base64
import io

import cv2
import numpy as np
from PIL import Image

from privkit import Box, Mask, PlannedInput

_TOLERANCE_PIXELS = 0.8
_HEAD_SHARE = 0.25
_MOSTLY = 0.5


def outlines_of(entry: PlannedInput) -> dict[int, dict[str, object]]:
    """A damaged mask is left out. The page then shows the box, and a run says what is wrong."""
    decoded = {each.number: _decoded(each.mask, Box(*each.mask_box)) for each in entry.found}
    masks = {number: mask for number, mask in decoded.items() if mask}
    return {
        number: {
            "path": _path(mask),
            # A whole box is mostly a face, which a number on it would hide.
            "spot": None if mask.pixels.all() else _spot(mask),
            "inside": [n for n, other in masks.items() if n != number and _is_in(mask, other)],
        }
        for number, mask in masks.items()
    }


def _decoded(text: str, box: Box) -> Mask | None:
    try:
        with Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]) as image:
            is_whole = image.size == (box.width, box.height)
            return Mask(box, np.asarray(image.convert("L")) > 0) if is_whole else None
    except (OSError, ValueError):
        return None


def _is_in(mask: Mask, other: Mask) -> bool:
    """As when the finder saw one person twice. Keeping only one of the two would keep little."""
    shared = mask.box.intersection(other.box)
    if not shared.area:
        return False
    return bool(np.count_nonzero(mask.within(shared) & other.within(shared)) > _MOSTLY * mask.area)


def _path(mask: Mask) -> str:
    inside, left, top = mask.pixels.view(np.uint8), mask.box.left, mask.box.top
    contours, _ = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    polygons = (cv2.approxPolyDP(each, _TOLERANCE_PIXELS, True)[:, 0].tolist() for each in contours)
    return "".join(
        "M" + " ".join(f"{x + left + 0.5},{y + top + 0.5}" for x, y in corners) + "Z"
        for corners in polygons
        if len(corners) > 2
    )


def _spot(mask: Mask) -> tuple[int, int]:
    """Deep in their own body. In a group, the place above a head is someone else's face."""
    head = int(_HEAD_SHARE * mask.box.height)
    body = np.pad(mask.pixels[head:].view(np.uint8), 1)
    x, y = cv2.minMaxLoc(cv2.distanceTransform(body, cv2.DIST_L2, 3)[1:-1, 1:-1])[3]
    return mask.box.left + x, mask.box.top + head + y
