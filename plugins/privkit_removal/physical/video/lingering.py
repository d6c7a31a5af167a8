"""Takes out of the plates someone who stood still, and was found only some of the time."""

import numpy as np

from privkit import Box, CameraMotion, Frame, Sighting
from privkit_removal.physical.video.library import Library
from privkit_removal.physical.video.sameness import same_places
from privkit_removal.physical.video.source import Source

_SAME_LUMA, _SAME_CHROMA = 16, 4
_SAME_SHARE = 0.8
_LESS_PER_ATTEMPT = 0.15
# A part that a plate shows is judged only if it is this much of the person.
_MIN_SHOWN = 0.5
_HEAD_SHARE = 0.25
# After this many plates in a row without them, they have left.
_GONE_AFTER = 4
# Or else this many in a row that cannot tell. A later sighting takes the search further.
_HIDDEN_FOR = 40


def blank_likenesses(
    library: Library,
    frame: Frame,
    seen: Sighting,
    places: list[Box],
    attempt: int,
    *,
    came_back: bool,
) -> None:
    """Blanks their places in every plate where their box looks as it does in this frame.

    Someone who `came_back` in an earlier attempt was pieced together from plates that each show a
    little of them, or from a last resort. Then those are ruled out too, however far away they are.
    """
    limit = _SAME_SHARE - _LESS_PER_ATTEMPT * attempt
    aside = seen.box.width // 6
    middle = Box(seen.box.left + aside, seen.box.top, seen.box.right - aside, seen.box.bottom)
    if not (middle := middle.intersection(frame.box)).area:
        return
    for sources in library.around(frame.index):
        gone = hidden = 0
        for source in sources:
            share = _likeness(frame, middle, source, needs_head=not attempt)
            if share is None and not came_back:
                hidden += 1
            elif share is not None and share < limit:
                gone, hidden = gone + 1, 0
            else:
                gone = hidden = 0
                marked = np.zeros(frame.pixels.shape[:2], bool)
                for place in places:
                    marked[(CameraMotion.footprint(source.way, place) or place).slices] = True
                source.plate.blank(marked)
                if came_back:
                    source.plate.wipe(marked)
            if not came_back and (gone >= _GONE_AFTER or hidden >= _HIDDEN_FOR):
                break


def _likeness(frame: Frame, box: Box, source: Source, *, needs_head: bool) -> float | None:
    opacity = source.opacity(box)
    if opacity is None or (shown := opacity > 0).mean() < _MIN_SHOWN:
        return None
    ours, theirs = frame.pixels[box.slices], source.pixels(box)
    same = same_places(ours, theirs, luma=_SAME_LUMA, chroma=_SAME_CHROMA)
    # The box of someone behind a sign takes in the sign, which is there without them.
    head = shown & (np.arange(len(shown)) < _HEAD_SHARE * len(shown))[:, None]
    parts = [shown, head] if needs_head and head.any() else [shown]
    return min(float(same[each].mean()) for each in parts)
