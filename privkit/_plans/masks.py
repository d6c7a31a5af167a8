"""Masks as a plan holds them: a PNG in base64, of one bit, or of four greys for an outline."""

import base64
import io

import numpy as np
from PIL import Image

from privkit._people.grades import grades_of
from privkit._types.errors import UsageError
from privkit._types.geometry import Box, Mask, Outline

_GREY_STEP = 85


def encode_mask(mask: Mask) -> str:
    png = io.BytesIO()
    levels = grades_of(mask, mask.box) * _GREY_STEP if isinstance(mask, Outline) else mask.pixels
    Image.fromarray(levels).save(png, "PNG", optimize=True)
    return base64.b64encode(png.getvalue()).decode()


def decode_mask(text: str, place: Box, number: int) -> Mask:
    try:
        with Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]) as image:
            if image.size != (place.width, place.height):
                raise ValueError("its size is not its box's")
            greys = np.asarray(image.convert("L"))
            if image.mode == "1":
                return Mask(place, greys > 0)
            return Outline(place, greys > 0, greys > _GREY_STEP, greys > 2 * _GREY_STEP)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"The plan's mask for person {number} is damaged. "
            "Make a new plan with 'privkit people'."
        ) from error
