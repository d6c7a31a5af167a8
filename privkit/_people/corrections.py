"""Finds the outlines in a video that cannot be right, by their boxes and neighbours in time."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from statistics import median

import numpy as np

from privkit._people.grades import POSSIBLE, best_guess, extent_of, grades_of, outline_of
from privkit._people.segmenting import Wanted
from privkit._tracking.packed import packed
from privkit._types.geometry import Box, Mask, Outline, PaintedMask, union_within
from privkit._types.person import Sighting

_NEIGHBOURS = 4
_ODD_RATIO = 1.35
# The share of its box's height and width that a whole body's outline reaches across.
_SPANS_HEIGHT, _SPANS_WIDTH = 0.85, 0.6
# The share of a box that has to lie in another's before the model may take one for the other.
_CONFUSED_FROM = 0.2


def widen_doubtful_outlines(
    tracks: Mapping[int, Mapping[int, Sighting]], made: Wanted, searched: Set[int]
) -> Iterator[tuple[int, int, Mask]]:
    """Where an outline may have missed part of someone, its cautious whole takes in their box."""
    for number, track in tracks.items():
        areas = _areas(track)
        others = [other for each, other in tracks.items() if each != number]
        for index in [at for at in areas if number in made.get(at, ())]:
            seen = track[index]
            if isinstance(seen.mask, Outline) and (
                (seen.basis != "found" and index in searched)
                or areas[index] < _usual(areas, index) / _ODD_RATIO
                or not spans(seen.mask, seen.box)
                or _is_entangled(seen.box, (other[index] for other in others if index in other))
            ):
                box = seen.mask.box.union(seen.box)
                doubt = Mask.filled(seen.box).within(box) * np.uint8(POSSIBLE)
                yield number, index, outline_of(np.maximum(grades_of(seen.mask, box), doubt), box)


def mark_agreed_parts(tracks: Mapping[int, dict[int, Sighting]], made: Wanted) -> None:
    """A plain mask from a guessed box is surely the person only outside everyone else's box."""
    for index, people in made.items():
        boxes = {n: Mask.filled(track[index].box) for n, track in tracks.items() if index in track}
        for number in people:
            seen = tracks[number][index]
            if seen.basis == "followed" and not isinstance(mask := seen.region, Outline):
                theirs = union_within((boxes[n] for n in boxes.keys() - {number}), mask.box)
                agreed = packed(Mask(mask.box, mask.pixels & ~theirs))
                tracks[number][index] = replace(seen, agreed=agreed)


def drop_odd_outlines(track: dict[int, Sighting]) -> None:
    """One far larger or smaller than its neighbours took in something else, and becomes a box."""
    for index in odd_frames(track):
        if not isinstance((seen := track[index]).mask, PaintedMask):
            track[index] = replace(seen, mask=packed(Mask.filled(seen.box)))


def odd_frames(track: Mapping[int, Sighting]) -> set[int]:
    areas = _areas(track)
    ratios = {index: area / _usual(areas, index) for index, area in areas.items()}
    return {index for index, ratio in ratios.items() if max(ratio, 1 / ratio) > _ODD_RATIO}


def _areas(track: Mapping[int, Sighting]) -> dict[int, int]:
    shapes = (
        (at, best_guess(s.mask)) for at, s in track.items() if s.mask and s.basis != "assumed"
    )
    return {index: shape.area for index, shape in shapes if shape and shape.area}


def _usual(areas: Mapping[int, int], index: int) -> float:
    near = range(index - _NEIGHBOURS, index + _NEIGHBOURS + 1)
    return median(areas[at] for at in near if at in areas)


def spans(outline: Outline, box: Box) -> bool:
    extent = extent_of(Mask(outline.box, outline.likely).within(box))
    return extent.height >= _SPANS_HEIGHT * box.height and extent.width >= _SPANS_WIDTH * box.width


def _is_entangled(box: Box, others: Iterable[Sighting]) -> bool:
    return any(
        other.basis != "assumed" and box.share_inside(other.box) >= _CONFUSED_FROM
        for other in others
    )
