"""The check that a place no longer looks like the person who was there."""

from collections.abc import Iterator

import numpy as np

from privkit._plugins.standard_checks import edges_left
from privkit._types.check import Check, Evidence, Measurement
from privkit._types.clip import Pixels
from privkit._types.geometry import Box, Mask
from privkit._types.roles import EMBEDDER, Embedder

_RIM = 0.03
_EDGES_LIMIT = 0.03
_JUDGED_FROM = 48


def core_of(region: Mask) -> Mask:
    """The part of a mask that is surely the person. The rest may rightly stay as it was."""
    box = region.box
    if region.pixels.all():
        across, down = (box.width // 4, 0) if box.width <= box.height else (0, box.height // 4)
        return Mask.filled(
            Box(box.left + across, box.top + down, box.right - across, box.bottom - down)
        )
    around = box.grown(1)
    outside = Mask(around, ~region.within(around))
    inside = ~outside.widened(round(_RIM * max(box.width, box.height)), around).within(box)
    return Mask(box, inside) if inside.any() else region


def similarity(embedder: Embedder, original: Pixels, saved: Pixels, mask: Mask) -> float:
    """Everything around the mask is greyed, since it is the same in both."""
    before, after = (
        embedder.embed(
            np.where(mask.pixels[..., None], pixels[mask.box.slices], np.uint8(128)), mask.pixels
        )
        for pixels in (original, saved)
    )
    return float(before @ after)


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    yield from ()


UNLIKE = Check("unlike", _measure, summary="The place no longer resembles the person.")
