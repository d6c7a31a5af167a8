"""Who meets whom, so that the page can warn before a kept person comes out partly covered."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from privkit import Box, Mask, PlannedInput
from privkit_review.masks import mask_of
from privkit_review.places import box_at, paths_of

# Shares of someone that another has to lie over: of their outline, their top fifth, and their box.
_BODY, _HEAD, _BOX = 0.05, 0.15, 0.2


@dataclass(frozen=True)
class Overlap:
    number: int
    other: int
    frames: tuple[int, int]
    """The first and the last in which the other lies over them."""


def overlaps_in(entry: PlannedInput, times: Sequence[float]) -> list[Overlap]:
    return list(_in_photo(entry) if entry.frames is None else _in_video(entry, times))


def _in_photo(entry: PlannedInput) -> Iterator[Overlap]:
    masks = {n: mask_of(line, entry, with_doubts=False) for n, line in entry.numbered().items()}
    for (number, own), (other, theirs) in permutations(masks.items(), 2):
        if own.box.intersection(theirs.box).area and _is_under(own, theirs):
            yield Overlap(number, other, (0, 0))


def _is_under(own: Mask, theirs: Mask) -> bool:
    shared, top = own.pixels & theirs.within(own.box), np.s_[: 1 + own.box.height // 5]
    parts = ((shared, own.pixels, _BODY), (shared[top], own.pixels[top], _HEAD))
    return any(np.count_nonzero(part) > least * np.count_nonzero(of) for part, of, least in parts)


def _in_video(entry: PlannedInput, times: Sequence[float]) -> Iterator[Overlap]:
    tracks, paths = paths_of(entry, with_assumed=False), dict[int, Mapping[int, Box]]()
    for number, line in entry.numbered().items():
        places = ((index, box_at(line, time)) for index, time in enumerate(times))
        paths[number] = tracks.get(number) or {index: box for index, box in places if box}
    for (number, own), (other, theirs) in permutations(paths.items(), 2):
        both = own.keys() & theirs.keys()
        if met := [at for at in both if own[at].share_inside(theirs[at]) > _BOX]:
            yield Overlap(number, other, (min(met), max(met)))
