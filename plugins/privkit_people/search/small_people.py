"""Small people in a large photo: a quick detector goes over all of it, and a careful one looks
closely wherever that saw a sign of anyone."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from privkit import Box, Pixels, Sighting
from privkit_people.search.lens import Lens, bounds, longer_side, mapped
from privkit_people.search.merging import FAINT, believed, distinct

# Detectors see people of a dozen pixels only when those are enlarged.
MAGNIFIED = 1.6
_FAINTEST_HINT = 0.05

_TILE = (1700, 1275)
_TILE_OVERLAP = 300
# Tiles are only worth it where they magnify by this much.
_MIN_TILE_GAIN = 1.15
_EDGE = 4

_WINDOW = (400, 300)
_MIN_WINDOW_GAIN = 1.5
_MOST_WINDOWS = 40
# In the detector's input: anyone larger was seen well in the whole photo.
_WELL_SEEN = 80
SPECK = 48
_WORTH_A_LOOK = 0.15
_PLACES = (0.1, 0.3, 0.5, 0.7, 0.9)


def hints_of(scout: Lens, pixels: Pixels) -> list[Sighting]:
    """Every sign of a person, down to the faintest."""
    picture = bounds(pixels)
    return [
        hint
        for tile in tiles(picture) or [picture]
        for hint in _look_into(tile, scout, pixels, MAGNIFIED * longer_side(tile), _FAINTEST_HINT)
    ]


def close_looks(lens: Lens, pixels: Pixels, hints: Sequence[Sighting]) -> list[Sighting]:
    picture = bounds(pixels)
    scale = lens.usual_side / longer_side(picture)
    if _MIN_WINDOW_GAIN * scale > MAGNIFIED:
        return []
    small = [
        hint
        for hint in hints
        if hint.score >= _WORTH_A_LOOK and longer_side(hint.box) * scale < _WELL_SEEN
    ]
    side, finds = MAGNIFIED * _WINDOW[0], []
    for window in windows(picture, small):
        seen = _look_into(window, lens, pixels, side, FAINT)
        finds += believed(seen, hints, SPECK * longer_side(window) / side)
    return distinct(finds)


def tiles(picture: Box) -> list[Box]:
    """Overlapping tiles, so that anyone up to the overlap in size lies whole in one of them."""
    width, height = _TILE if picture.width >= picture.height else _TILE[::-1]
    if max(picture.width / width, picture.height / height) < _MIN_TILE_GAIN:
        return []
    return [
        Box(left, top, right, bottom)
        for top, bottom in _spans(picture.height, height)
        for left, right in _spans(picture.width, width)
    ]


def windows(picture: Box, hints: Iterable[Sighting]) -> Iterator[Box]:
    """A limited number of them, from the surest hint down, each around as many as it can hold."""
    left = sorted(hints, key=lambda hint: (-hint.score, hint.box))
    for _ in range(_MOST_WINDOWS):
        if not left:
            return
        window = max(
            _windows_around(left[0].box, picture),
            key=lambda each: sum(hint.score for hint in left if _is_whole(hint.box, each, picture)),
        )
        left = [hint for hint in left[1:] if not _is_whole(hint.box, window, picture)]
        yield window


def _windows_around(box: Box, picture: Box) -> Iterator[Box]:
    """The one with the box in its middle comes first, so as to win a tie."""
    growth = max(1, 2 * longer_side(box) / _WINDOW[1])
    width = min(picture.width, round(growth * _WINDOW[0]))
    height = min(picture.height, round(growth * _WINDOW[1]))
    for across, down in [(0.5, 0.5), *product(_PLACES, _PLACES)]:
        left = min(max(0, round(box.left - across * (width - box.width))), picture.width - width)
        top = min(max(0, round(box.top - down * (height - box.height))), picture.height - height)
        yield Box(left, top, left + width, top + height)


def _spans(length: int, longest: int) -> list[tuple[int, int]]:
    count = max(1, math.ceil((length - _TILE_OVERLAP) / (longest - _TILE_OVERLAP)))
    stride = (length - _TILE_OVERLAP) / count
    return [(round(i * stride), round((i + 1) * stride) + _TILE_OVERLAP) for i in range(count)]


def _look_into(
    part: Box, lens: Lens, pixels: Pixels, side: float, threshold: float
) -> list[Sighting]:
    """Someone who is cut by the part's edge is whole in another, or in the whole picture."""
    seen = lens.at(pixels[part.slices], side, threshold)
    placed = mapped(seen, lambda box: box.moved(part.left, part.top))
    return [find for find in placed if _is_whole(find.box, part, bounds(pixels))]


def _is_whole(box: Box, part: Box, picture: Box) -> bool:
    return (
        max(0, box.left - _EDGE) >= part.left
        and max(0, box.top - _EDGE) >= part.top
        and min(picture.right, box.right + _EDGE) <= part.right
        and min(picture.bottom, box.bottom + _EDGE) <= part.bottom
    )
