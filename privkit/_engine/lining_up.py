"""Comparing places only means something if two pictures show the same scene in the same way."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from privkit._types.clip import Pixels
from privkit._types.errors import UsageError
from privkit._types.geometry import Box

_SAME_SHAPE = 0.02
_GRID = 64
_MIN_BACKGROUND_CELLS = 100
_MIN_STEP = 8
_MIN_AGREEMENT = 0.75


def at_one_size(original: Pixels, protected: Pixels) -> tuple[Pixels, Pixels]:
    """Both at the original's size, with only as much detail as the smaller has."""
    if original.shape == protected.shape:
        return original, protected
    before, after = Image.fromarray(original), Image.fromarray(protected)
    if abs(before.width * after.height / (before.height * after.width) - 1) > _SAME_SHAPE:
        raise UsageError(
            f"The original is {before.width}x{before.height} and the protected file "
            f"{after.width}x{after.height}. One is cropped or turned, so places cannot be compared."
        )
    reduced = before.resize(min(before.size, after.size))
    return np.asarray(reduced.resize(before.size)), np.asarray(after.resize(before.size))


def require_same_scene(original: Pixels, protected: Pixels, people: Sequence[Box]) -> None:
    """A mirrored copy differs at every person's place, and would pass with everyone in view."""
    background = np.full(original.shape[:2], 255, np.uint8)
    for box in people:
        background[box.grown(max(box.width, box.height) // 20).slices] = 0
    clear = _coarse(background) == 255
    before, after = _coarse(original), _coarse(protected)
    agrees = []
    for first, second in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        old, new = before[first] - before[second], after[first] - after[second]
        agrees.append((old * new > 0)[clear[first] & clear[second] & (np.abs(old) >= _MIN_STEP)])
    votes = np.concatenate(agrees)
    if len(votes) >= _MIN_BACKGROUND_CELLS and votes.mean() < _MIN_AGREEMENT:
        raise UsageError(
            "The two files' backgrounds do not line up, so places cannot be compared. "
            "One is another photo, or is mirrored, turned or cropped."
        )


def _coarse(pixels: NDArray[np.uint8]) -> NDArray[np.int32]:
    grey = Image.fromarray(pixels).convert("L")
    return np.asarray(grey.resize((_GRID, _GRID), Image.Resampling.BOX), np.int32)
