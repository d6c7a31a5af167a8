"""A plan's masks as pixels, and back."""

import base64
import io

import numpy as np
from PIL import Image

from privkit import Box, Mask, PlannedInput, PlannedPerson

# A found outline has four greys. The darkest but black is what the model was in doubt about.
_DOUBTFUL_GREY = 85


def picture_of(text: str, box: Box) -> Image.Image | None:
    """None for a damaged one. The page then shows the box, and a run says what is wrong."""
    try:
        with Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]) as image:
            return image.copy() if image.size == (box.width, box.height) else None
    except (OSError, ValueError):
        return None


def text_of(picture: Image.Image) -> str:
    picture.save(file := io.BytesIO(), "PNG", compress_level=3)
    return base64.b64encode(file.getvalue()).decode()


def decoded(text: str, box: Box, *, with_doubts: bool = True) -> Mask | None:
    if not (picture := picture_of(text, box)):
        return None
    greys = np.asarray(picture.convert("L"))
    likely = greys > _DOUBTFUL_GREY
    return Mask(box, greys > 0 if with_doubts or not likely.any() else likely)


def mask_of(line: PlannedPerson, entry: PlannedInput, *, with_doubts: bool = True) -> Mask:
    """In a photo: what was painted, or else what was found, or else the whole box."""
    box = Box.around(*line.box)
    stored = [(line.mask, Box(*line.mask_box or box))] if line.mask else []
    stored += [
        (find.mask, Box(*find.mask_box))
        for find in entry.found
        if (find.number, find.box) == (line.number, box)
    ]
    return (stored and decoded(*stored[0], with_doubts=with_doubts)) or Mask.filled(box)
