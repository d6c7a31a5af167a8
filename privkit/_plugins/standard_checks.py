"""The check that a protector promises unless it names others."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from privkit._types.check import Check, Evidence, Measurement
from privkit._types.clip import Pixels
from privkit._types.geometry import Mask

# A large person is judged at this size, where a blur that only removes grain does not pass.
_JUDGED_SIDE = 256
_PATCH = 12
_MIN_EDGE_STRENGTH = 2.0
_SAME_DETAIL_CORRELATION = 0.7
_UNCHANGED_LEVELS = 4
# Patches can agree by chance. A face is about three times this share of a standing body.
_LIMIT = 0.01

Floats = NDArray[np.float32]


def _grey(pixels: NDArray[np.generic], size: tuple[int, int]) -> Floats:
    return np.asarray(Image.fromarray(pixels).convert("F").resize(size, Image.Resampling.BOX))


def _edges_by_patch(grey: Floats, inside: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Steps between neighbouring mask pixels, less their mean, a row for each patch; and counts.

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
    return np.hstack(steps), counts[0] + counts[1]


def _patches(array: NDArray[np.generic]) -> Floats:
    rows = array.reshape(array.shape[0] // _PATCH, _PATCH, -1, _PATCH)
    return rows.swapaxes(1, 2).reshape(-1, _PATCH * _PATCH).astype(np.float32)


def surviving_share(original: Pixels, saved: Pixels, mask: Mask) -> float:
    """The share of a person's textured patches in which the original's detail still shows."""
    before, after = original[mask.box.slices], saved[mask.box.slices]
    scale = min(1, _JUDGED_SIDE / max(mask.box.width, mask.box.height))
    size = (max(1, round(mask.box.width * scale)), max(1, round(mask.box.height * scale)))
    inside = _grey(mask.pixels.astype(np.uint8), size) > 0.99
    old, counts = _edges_by_patch(_grey(before, size), inside)
    new, _ = _edges_by_patch(_grey(after, size), inside)

    old_energy, new_energy = (old**2).sum(1), (new**2).sum(1)
    textured = (counts >= _PATCH**2 / 2) & (old_energy >= counts * _MIN_EDGE_STRENGTH**2)
    if not textured.any():
        change = np.abs(before[mask.pixels].astype(np.int16) - after[mask.pixels])
        return float(change.mean() <= _UNCHANGED_LEVELS)
    # The absolute value also catches an inverted picture.
    correlation = np.abs((old * new).sum(1)) / np.sqrt(old_energy * new_energy + 1e-6)
    showing = textured & (correlation > _SAME_DETAIL_CORRELATION)
    return float(counts[showing].sum() / counts[textured].sum())


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    worst = {person.number: 0.0 for person in evidence.people}
    for original, saved in zip(evidence.original, evidence.saved, strict=True):
        for person in evidence.people:
            if sighting := person.sightings.get(original.index):
                share = surviving_share(original.pixels, saved.pixels, sighting.region)
                worst[person.number] = max(worst[person.number], share)
    for number, share in worst.items():
        yield Measurement(
            what="share of the original detail still showing",
            value=share,
            limit=_LIMIT,
            person=number,
        )


DETAIL_REMOVED = Check(
    "detail-removed", _measure, summary="The original's edges and texture no longer show."
)
