"""Takes out of the plates someone who stood still, and was found only some of the time."""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Frame, Mask, Sighting
from privkit_removal.physical.video.library import Library
from privkit_removal.physical.video.sameness import same_share
from privkit_removal.physical.video.source import Source

_SAME_LUMA, _SAME_CHROMA = 16, 10
_SAME_SHARE = 0.6
_LESS_PER_ATTEMPT = 0.15
# A part that a plate shows is judged only if it is this much of the person.
_MIN_SHOWN = 0.25
_HEAD_SHARE = 0.25
# After this many plates in a row without them, they have left.
_GONE_AFTER = 8
# Or else this many in a row that cannot tell. A later sighting takes the search further.
_HIDDEN_FOR = 40


def blank_likenesses(
    library: Library, frame: Frame, seen: Sighting, envelope: NDArray[np.bool_], attempt: int
) -> None:
    """Blanks the envelope in every plate where that place looks like the person does here."""
    limit = _SAME_SHARE - _LESS_PER_ATTEMPT * attempt
    box = seen.region.box.intersection(frame.box)
    region = Mask(box, seen.region.within(box))
    if not region.area:
        return
    for sources in library.around(frame.index):
        gone = hidden = 0
        for source in sources:
            share = _likeness(frame, region, source, needs_head=not attempt)
            if share is None:
                hidden += 1
            elif share < limit:
                gone, hidden = gone + 1, 0
            else:
                gone = hidden = 0
                size = (frame.box.width, frame.box.height)
                source.plate.blank(
                    cv2.warpPerspective(envelope.view(np.uint8), source.way, size) > 0
                )
            if gone >= _GONE_AFTER or hidden >= _HIDDEN_FOR:
                break


def _likeness(frame: Frame, region: Mask, source: Source, *, needs_head: bool) -> float | None:
    opacity = source.opacity(region.box)
    if opacity is None:
        return None
    shown = region.pixels & (opacity > 0)
    if shown.sum() < _MIN_SHOWN * region.area:
        return None
    ours, theirs = frame.pixels[region.box.slices], source.pixels(region.box)
    # The mask of someone behind a sign takes in the sign, which is there without them.
    head = shown & (np.arange(len(shown)) < _HEAD_SHARE * len(shown))[:, None]
    parts = [shown, head] if needs_head and head.any() else [shown]
    return min(
        same_share(ours, theirs, each, luma=_SAME_LUMA, chroma=_SAME_CHROMA) for each in parts
    )
