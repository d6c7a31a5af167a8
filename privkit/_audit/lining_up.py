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


def confirm_same_scene(original: Pixels, protected: Pixels, people: Sequence[Box]) -> bool:
    """False if the background is too plain to tell. Raises if the pictures do not line up.

    A mirrored copy differs at every person's place, and would pass with everyone in view.
    """
    background = np.full(original.shape[:2], 255, np.uint8)
    for box in people:
        background[box.grown(max(box.width, box.height) // 20).slices] = 0
    clear = _coarse(background) == 255
    before, after = _coarse(original), _coarse(protected)
    agrees = []
    for first, second in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        old, new = before[first] - before[second], after[first] - after[second]
        # A flat cover, however large, is no sign either way.
        telling = clear[first] & clear[second] & (np.abs(old) >= _MIN_STEP) & (new != 0)
        agrees.append((old * new > 0)[telling])
    votes = np.concatenate(agrees)
    can_tell = len(votes) >= _MIN_BACKGROUND_CELLS
    if (can_tell and votes.mean() < _MIN_AGREEMENT) or _fits_better_flipped(before, after):
        raise UsageError(
            "The two files' backgrounds do not line up, so places cannot be compared. "
            "One is another photo, or is mirrored, turned or cropped."
        )
    return can_tell


def _fits_better_flipped(before: NDArray[np.int32], after: NDArray[np.int32]) -> bool:
    as_it_is, *flipped = (
        np.abs(before - np.flip(after, axes)).mean() for axes in ((), 0, 1, (0, 1))
    )
    return bool(min(flipped) < as_it_is / 2)


def _coarse(pixels: NDArray[np.uint8]) -> NDArray[np.int32]:
    grey = Image.fromarray(pixels).convert("L")
    return np.asarray(grey.resize((_GRID, _GRID), Image.Resampling.BOX), np.int32)
