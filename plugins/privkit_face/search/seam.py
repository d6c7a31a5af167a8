"""Faces across the seam of a panorama, whose right edge joins its left."""

from collections.abc import Callable

import numpy as np

from privkit import Pixels
from privkit_face.search.finds import Finds, joined

# A full sphere is twice as wide as high, and a full turn of the camera is wider.
_PANORAMA_FROM = 1.95
# Across a seam, the colours change about as much as between any two columns.
_MOST_STEP_RATIO = 1.5
_LEAST_VARIED = 8
_STRIP_SHARE = 0.25


def with_seam(search: Callable[[Pixels], Finds], pixels: Pixels) -> Finds:
    """A face on the seam is given twice, once beyond each edge."""
    finds = search(pixels)
    height, width = pixels.shape[:2]
    reach = min(round(_STRIP_SHARE * height), width // 2)
    if not reach or not _may_wrap(pixels):
        return finds
    seen = search(np.hstack([pixels[:, -reach:], pixels[:, :reach]])).mapped(shift=-reach)
    across = seen[(seen.edges[:, 0] < 0) & (seen.edges[:, 2] > 0)]
    # A whole face at one edge may reach a little over it. That is no face at the other.
    across = across[np.abs(across.centres.real) < 0.4 * across.sides[:, 0]]
    parts = joined([across, across.mapped(shift=width)])
    # The look at a half alone may be surer, but its box is a guess.
    is_part = finds.shared_areas(parts).max(axis=1, initial=0) >= 0.7 * finds.sides.prod(axis=1)
    return joined([parts, finds[~is_part]])


def _may_wrap(pixels: Pixels) -> bool:
    """By its shape, or because its two edges fit together, as in a 360° video of any shape."""
    height, width = pixels.shape[:2]
    if width >= _PANORAMA_FROM * height:
        return True
    if width <= height or width < 4:
        return False
    columns = pixels[:, [-2, -1, 0, 1]].astype(np.float32)
    before, across, after = np.abs(np.diff(columns, axis=1)).mean(axis=(0, 2))
    is_varied = columns[:, 1].std(axis=0).max() >= _LEAST_VARIED
    return bool(is_varied and across <= _MOST_STEP_RATIO * (before + after) / 2 + 1)
