"""Masks as a plan holds them: a PNG of one bit, in base64."""

import base64
import io

import numpy as np
from PIL import Image

from privkit._types.errors import UsageError
from privkit._types.geometry import Box, Mask


def encode_mask(mask: Mask) -> str:
    png = io.BytesIO()
    Image.fromarray(mask.pixels).save(png, "PNG", optimize=True)
    return base64.b64encode(png.getvalue()).decode()


def decode_mask(text: str, place: Box, number: int) -> Mask:
    try:
        with Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]) as image:
            if image.size != (place.width, place.height):
                raise ValueError("its size is not its box's")
            return Mask(place, np.asarray(image.convert("L")) > 0)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"The plan's mask for person {number} is damaged. "
            "Make a new plan with 'privkit people'."
        ) from error
