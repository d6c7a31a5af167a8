"""The check that every pixel of each mask was replaced."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from privkit import (
    Box,
    Check,
    Clip,
    Evidence,
    Frame,
    Kind,
    Mask,
    Measurement,
    Pixels,
    Sighting,
    Stage,
)
from privkit_redact import fills
from privkit_redact.cover import Covers

# A lossy save and a cloak each move a replaced pixel a little.
_TOLERANCE = 24
_NEIGHBOUR_REACH = 0.1


def _distance(first: Pixels, second: Pixels) -> NDArray[np.uint8]:
    import cv2

    apart = np.asarray(cv2.absdiff(first, second), np.uint8)
    return np.maximum(np.maximum(apart[..., 0], apart[..., 1]), apart[..., 2])


class _Originals:
    """The input's frames, asked for in order. A flawless solid cover needs none to be decoded."""

    def __init__(self, clip: Clip) -> None:
        self._frames = iter(clip)
        self._last: Frame | None = None

    def __getitem__(self, index: int) -> Pixels:
        while self._last is None or self._last.index < index:
            self._last = next(self._frames)
        return self._last.pixels


def _count_left(
    region: Mask,
    originals: _Originals,
    saved: Frame,
    cover: Pixels,
    shared: list[Box],
    *,
    is_video: bool,
) -> int:
    """A pixel is left if it is not the cover's, and is nearer to the original than to that."""
    box = region.box.intersection(saved.box)
    if not box.area:
        return 0
    after = saved.pixels[box.slices]
    from_cover = _distance(after, cover[box.slices])
    left = region.within(box) & (from_cover > _TOLERANCE)
    if not _count(left, is_video=is_video):
        return 0
    from_original = _distance(after, originals[saved.index][box.slices])
    left &= from_original < from_cover
    for neighbour in shared:
        # Another method may have painted here, and its colours can be near the original's.
        left &= ~Mask.filled(neighbour).within(box) | (from_original == 0)
    return _count(left, is_video=is_video)


def _count(left: NDArray[np.bool_], *, is_video: bool) -> int:
    if is_video and left.any():
        from scipy.ndimage import binary_opening

        # Video holds colour at half size, which smudges the border between two cells.
        left = binary_opening(left, np.ones((3, 3)))
    return int(np.count_nonzero(left))


def _reach(box: Box) -> Box:
    return box.grown(round(_NEIGHBOUR_REACH * max(box.width, box.height)))


def _due(seen: Sighting, evidence: Evidence) -> Mask:
    hidden: Mask = evidence.options.hidden(seen)
    return hidden.without(seen.spared) if seen.spared else hidden


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    options, originals = evidence.options, _Originals(evidence.original)
    covers = Covers(evidence.people, evidence.original, options)
    solid = fills.solid(evidence.original.box, options)
    cover = solid.copy()
    neighbours = [
        person
        for person in evidence.everyone
        if any(
            type(protector.options) is not type(options) and protector.stage != Stage.PERTURB
            for protector in evidence.treated_by[person.number]
        )
    ]
    for index, saved in zip(range(len(evidence.original)), evidence.saved, strict=True):
        regions = {
            person.number: _due(seen, evidence)
            for person in evidence.people
            if (seen := person.sightings.get(index))
        }
        if not regions:
            continue
        # Starting from the solid colour makes any pixel that painting misses count as left.
        for region in regions.values():
            cover[region.box.slices] = solid[region.box.slices]
        covers.paint(cover, solid if options.style == "solid" else originals[index], index)
        shared = [_reach(seen.box) for each in neighbours if (seen := each.sightings.get(index))]
        for number, region in regions.items():
            is_video = evidence.saved.kind == Kind.VIDEO
            count = _count_left(region, originals, saved, cover, shared, is_video=is_video)
            what = "mask pixels not replaced"
            yield Measurement(
                what=what,
                meaning="Every pixel of the person should lie under the cover.",
                value=count,
                limit=0,
                person=number,
                frame=index,
            )


PIXELS_REPLACED = Check("pixels-replaced", _measure, summary="Every pixel of each mask is covered.")
