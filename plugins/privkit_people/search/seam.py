"""People across the seam of a 360-degree panorama, whose right edge joins its left."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from privkit import Box, Mask, Pixels, Sighting
from privkit_people.search.lens import bounds

# Such a photo is twice as wide as high, or more if it leaves out sky and ground.
_PANORAMA_FROM = 1.95
# Across the seam, the picture changes about as little as it does anywhere else.
_MOST_STEP, _NOISE_LEVELS = 3, 4
_COLUMNS = 8


def across_the_seam(
    search: Callable[[Pixels], Sequence[Sighting]], pixels: Pixels
) -> Iterator[Sighting]:
    """Each side of a person is a find, with its whole box for a mask: it may be a sliver."""
    if not _wraps_around(pixels):
        return
    height, width = pixels.shape[:2]
    reach = min(width // 2, 2 * height // 3)
    sides = {
        Box(0, 0, reach, height): width - reach,
        Box(reach, 0, 2 * reach, height): -reach,
    }
    for find in search(np.hstack([pixels[:, -reach:], pixels[:, :reach]])):
        if find.box.left < reach < find.box.right:
            for side, shift in sides.items():
                box = find.box.intersection(side).moved(shift, 0).intersection(bounds(pixels))
                yield Sighting(box, find.score, Mask.filled(box))


def _wraps_around(pixels: Pixels) -> bool:
    height, width = pixels.shape[:2]
    if width < max(_PANORAMA_FROM * height, 2 * _COLUMNS) or height < _COLUMNS:
        return False
    strip = np.hstack([pixels[:, -_COLUMNS:], pixels[:, :_COLUMNS]]).astype(np.int16)
    steps = np.abs(np.diff(strip, axis=1)).mean(axis=(0, 2))
    is_smooth = steps[_COLUMNS - 1] <= _MOST_STEP * np.median(steps) + _NOISE_LEVELS
    # A badly stitched panorama has a step at its seam, but keeps its shape.
    return bool(is_smooth or abs(width - 2 * height) <= 2)
