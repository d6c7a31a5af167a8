"""The check that every pixel of each mask was replaced."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from privkit import Check, Evidence, Frame, Kind, Mask, Measurement, Person, Pixels, Stage
from privkit_redact.cover import Covers

# A lossy save and a cloak each move a replaced pixel a little.
_TOLERANCE = 24
_NEIGHBOUR_REACH = 0.1


def _distance(first: Pixels, second: Pixels) -> NDArray[np.int16]:
    distance: NDArray[np.int16] = np.abs(first.astype(np.int16) - second).max(axis=2)
    return distance


def _count_left(
    region: Mask,
    original: Frame,
    saved: Frame,
    cover: Pixels,
    shared: list[Mask],
    *,
    is_video: bool,
) -> int:
    """A pixel is left if it is not the cover's, and is nearer to the original than to that."""
    crop = region.box.slices
    from_cover = _distance(saved.pixels[crop], cover[crop])
    from_original = _distance(saved.pixels[crop], original.pixels[crop])
    left = region.pixels & (from_cover > _TOLERANCE) & (from_original < from_cover)
    for neighbour in shared:
        # Another method may have painted here, and its colours can be near the original's.
        left &= ~neighbour.within(region.box) | (from_original == 0)
    if is_video and left.any():
        from scipy.ndimage import binary_opening

        # Video holds colour at half size, which smudges the border between two cells.
        left = binary_opening(left, np.ones((3, 3)))
    return int(left.sum())


def _reach(person: Person, frame: Frame) -> Mask:
    box = person.sightings[frame.index].box
    return Mask.filled(box.grown(round(_NEIGHBOUR_REACH * max(box.width, box.height))))


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    covers = Covers(evidence.people, evidence.original, evidence.options)
    solid = np.full(
        (evidence.original.height, evidence.original.width, 3), evidence.options.rgb, np.uint8
    )
    neighbours = [
        person
        for person in evidence.everyone
        if any(
            type(protector.options) is not type(evidence.options)
            and protector.stage != Stage.PERTURB
            for protector in evidence.treated_by[person.number]
        )
    ]
    for original, saved in zip(evidence.original, evidence.saved, strict=True):
        index = original.index
        present = {p.number: p.sightings[index] for p in evidence.people if index in p.sightings}
        # Starting from the solid colour makes any pixel that painting misses count as left.
        cover = solid.copy()
        covers.paint(cover, original.pixels, index)
        shared = [_reach(person, original) for person in neighbours if index in person.sightings]
        for number, sighting in present.items():
            count = _count_left(
                evidence.promised(sighting),
                original,
                saved,
                cover,
                shared,
                is_video=evidence.saved.kind == Kind.VIDEO,
            )
            what = "mask pixels not replaced"
            yield Measurement(what=what, value=count, limit=0, person=number, frame=index)


PIXELS_REPLACED = Check("pixels-replaced", _measure, summary="Every pixel of each mask is covered.")
