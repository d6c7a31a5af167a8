"""The check that a protector promises unless it names others."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from privkit._types.check import Check, Evidence, Measurement
from privkit._types.clip import Pixels
from privkit._types.geometry import Mask

# Sizes at which a person is judged. Blur does not pass at the first, nor noise at the second.
_JUDGED_SIDES = (256, 96)
_PATCH = 12
_MIN_EDGE_STRENGTH = 2.0
_ROUNDING_STRENGTH = 0.2
_SAME_DETAIL_CORRELATION = 0.65
_UNCHANGED_LEVELS = 4
# Patches can agree by chance. A face is about three times this share of a standing body.
EDGES_LIMIT = 0.01
EDGES_MEASURED = "share of patches with the original edges"
EDGES_MEANING = "The person's fine detail should be gone from where it was."

Floats = NDArray[np.float32]


def _grey(pixels: NDArray[np.generic], size: tuple[int, int]) -> Floats:
    return np.asarray(Image.fromarray(pixels).convert("F").resize(size, Image.Resampling.BOX))


def _edges_by_patch(grey: Floats, inside: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Steps between neighbouring mask pixels, less their mean, by direction and patch; and counts.

    Steps across the mask's border are left out, since a filled mask shares those with a person.
    """
    steps, counts = [], []
    padding = [(0, -side % _PATCH + 1) for side in grey.shape]
    grey, inside = np.pad(grey, padding), np.pad(inside, padding)
    for neighbour in (np.s_[1:, :-1], np.s_[:-1, 1:]):
        valid = _patches(inside[:-1, :-1] & inside[neighbour])
        step = _patches(grey[neighbour] - grey[:-1, :-1]) * valid
        count = valid.sum(1, keepdims=True)
        steps.append((step - step.sum(1, keepdims=True) / np.maximum(count, 1)) * valid)
        counts.append(count[:, 0])
    return np.stack(steps), counts[0] + counts[1]


def _patches(array: NDArray[np.generic]) -> Floats:
    rows = array.reshape(array.shape[0] // _PATCH, _PATCH, -1, _PATCH)
    return rows.swapaxes(1, 2).reshape(-1, _PATCH * _PATCH).astype(np.float32)


def surviving_share(original: Pixels, saved: Pixels, mask: Mask, side: int) -> float:
    """The share of a person's textured patches that have the original's edges in the same place."""
    before, after = original[mask.box.slices], saved[mask.box.slices]
    scale = min(1, side / max(mask.box.width, mask.box.height))
    size = (max(1, round(mask.box.width * scale)), max(1, round(mask.box.height * scale)))
    inside = _grey(mask.pixels.astype(np.uint8), size) > 0.99
    old, counts = _edges_by_patch(_grey(before, size), inside)
    new, _ = _edges_by_patch(_grey(after, size), inside)

    old_energy, new_energy = (old**2).sum(2), (new**2).sum(2)
    textured = (counts >= _PATCH**2 / 2) & (old_energy.sum(0) >= counts * _MIN_EDGE_STRENGTH**2)
    if not textured.any():
        change = np.abs(before[mask.pixels].astype(np.int16) - after[mask.pixels])
        return float(change.mean() <= _UNCHANGED_LEVELS)
    # The absolute value catches an inverted picture. A direction without edges cannot acquit.
    rounding = counts * _ROUNDING_STRENGTH**2 + 1e-6
    spread = np.sqrt((old_energy + rounding) * (new_energy + rounding))
    correlation = np.where(old_energy > 4 * rounding, np.abs((old * new).sum(2)) / spread, 1)
    # Both directions, since the side of a pixelated cell can fall on one edge by chance.
    showing = textured & (correlation.min(0) > _SAME_DETAIL_CORRELATION)
    return float(counts[showing].sum() / counts[textured].sum())


def edges_left(original: Pixels, saved: Pixels, mask: Mask) -> float:
    if not mask.area:
        return 0
    sides = {min(side, max(mask.box.width, mask.box.height)) for side in _JUDGED_SIDES}
    return max(surviving_share(original, saved, mask, side) for side in sides)


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    for original, saved in zip(evidence.original, evidence.saved, strict=True):
        for person in evidence.people:
            if sighting := person.sightings.get(original.index):
                share = edges_left(original.pixels, saved.pixels, evidence.promised(sighting))
                yield Measurement(
                    what=EDGES_MEASURED,
                    meaning=EDGES_MEANING,
                    value=share,
                    limit=EDGES_LIMIT,
                    person=person.number,
                    frame=original.index,
                )


DETAIL_REMOVED = Check(
    "detail-removed", _measure, summary="The person's edges are no longer where they were."
)
