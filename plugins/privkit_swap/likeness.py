"""How much of a person is left in a picture that rightly has their pose and outline."""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Mask, Pixels
from privkit_swap.roles import Area

_FINE_SIDE = 256
_PATCH = 8
# At that size. The outline is shared with the new body, and so proves nothing.
_RIM = 2
_MIN_TEXTURE_LEVELS = 2.0
_SAME_DETAIL_CORRELATION = 0.8
_SAME_COLOUR_LEVELS = 24
_COARSE_SIDE = 16
# What a lossy save may do to a cell of someone who is all one colour.
_FLAT_LEVELS = 4.0

Floats = NDArray[np.float32]


def copied_share(original: Pixels, saved: Pixels, region: Mask, *, in_any_colour: bool) -> float:
    """The share of the person's textured patches whose fine detail is still in place."""
    before, after, cover = _shrunk(original, saved, region, _FINE_SIDE)
    square = np.ones((2 * _RIM + 1,) * 2, np.uint8)
    inside = cv2.erode((cover > 0.99).view(np.uint8), square) > 0
    counts = _by_patch(inside, inside)
    old, new = _fine_detail(before), _fine_detail(after)
    old_energy, new_energy = _by_patch(old * old, inside), _by_patch(new * new, inside)
    textured = (counts >= _PATCH**2 / 2) & (old_energy >= counts * _MIN_TEXTURE_LEVELS**2)
    # The absolute value catches an inverted picture.
    agreement = np.abs(_by_patch(old * new, inside))
    copied = textured & (agreement > _SAME_DETAIL_CORRELATION * np.sqrt(old_energy * new_energy))
    if not in_any_colour:
        change = _by_patch(np.abs(after - before).max(axis=2), inside)
        copied &= change <= _SAME_COLOUR_LEVELS * counts
    return float(counts[copied].sum() / max(1, counts[textured].sum()))


def coarse_likeness(original: Pixels, saved: Pixels, region: Mask) -> float:
    """The share of the variance in the person's coarse colours that the saved ones explain."""
    before, after, cover = _shrunk(original, saved, region, _COARSE_SIDE)
    weights = cover[..., None] / max(float(cover.sum()), 1e-6)
    variance = (weights * (before - (weights * before).sum(axis=(0, 1))) ** 2).sum() / 3
    error = (weights * (after - before) ** 2).sum() / 3
    return max(0.0, float(1 - error / (variance + _FLAT_LEVELS**2)))


def _shrunk(
    original: Pixels, saved: Pixels, region: Mask, side: int
) -> tuple[Floats, Floats, Floats]:
    """Both pictures, averaged over the region's pixels alone, and how much of each cell is that."""
    box = region.box
    scale = min(1, side / max(box.width, box.height))
    size = (max(1, round(box.width * scale)), max(1, round(box.height * scale)))

    def by_cell(picture: NDArray[np.generic]) -> Floats:
        return np.asarray(
            cv2.resize(picture.astype(np.float32), size, interpolation=cv2.INTER_AREA)
        )

    cover = by_cell(region.pixels)
    before, after = (
        by_cell(each[box.slices] * region.pixels[..., None]) / np.maximum(cover, 1e-6)[..., None]
        for each in (original, saved)
    )
    return before.astype(np.float32), after.astype(np.float32), cover


def _fine_detail(picture: Floats) -> Floats:
    grey = picture.mean(axis=2)
    return np.asarray(grey - cv2.blur(grey, (2 * _RIM + 1,) * 2), np.float32)


def _by_patch(values: NDArray[np.generic], inside: Area) -> Floats:
    padded = np.pad(np.where(inside, values, 0), [(0, -side % _PATCH) for side in inside.shape])
    patches = padded.reshape(len(padded) // _PATCH, _PATCH, -1, _PATCH)
    return np.asarray(patches.sum(axis=(1, 3)), np.float32)
