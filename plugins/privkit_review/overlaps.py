"""Who meets whom, so that the page can warn before a kept person comes out partly covered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from privkit import Mask, PlannedInput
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
    is_large: bool = True
    """False where only their boxes meet."""


def overlaps_in(entry: PlannedInput, times: Sequence[float]) -> list[Overlap]:
    return list(_in_photo(entry) if entry.frames is None else _in_video(entry, times))


def _in_photo(entry: PlannedInput) -> Iterator[Overlap]:
    masks = {n: mask_of(line, entry, with_doubts=False) for n, line in entry.numbered().items()}
    for (number, own), (other, theirs) in permutations(masks.items(), 2):
        if own.box.intersection(theirs.box).area:
            yield Overlap(number, other, (0, 0), _is_under(own, theirs))


def _is_under(own: Mask, theirs: Mask) -> bool:
    shared, top = own.pixels & theirs.within(own.box), np.s_[: 1 + own.box.height // 5]
    parts = ((shared, own.pixels, _BODY), (shared[top], own.pixels[top], _HEAD))
    return any(np.count_nonzero(part) > least * np.count_nonzero(of) for part, of, least in parts)


def _in_video(entry: PlannedInput, times: Sequence[float]) -> Iterator[Overlap]:
    """A place where someone is only assumed gets a cover too."""
    seen, covered = (paths_of(entry, with_assumed=each) for each in (False, True))
    lines = entry.numbered()
    for number in lines.keys() - seen.keys():
        places = ((index, box_at(lines[number], time)) for index, time in enumerate(times))
        seen[number] = covered[number] = {index: box for index, box in places if box}
    for number, other in permutations(lines, 2):
        own, theirs = seen[number], covered[other]
        both = own.keys() & theirs.keys()
        if met := [at for at in both if own[at].share_inside(theirs[at]) > _BOX]:
            yield Overlap(number, other, (min(met), max(met)))
