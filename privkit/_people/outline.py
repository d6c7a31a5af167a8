"""Gives sightings their masks."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import partial
from statistics import median
from typing import TypeVar

from privkit._people.context import Context
from privkit._people.numbering import usable_mask
from privkit._people.parts import as_one_mask, prompts
from privkit._people.scene import Found
from privkit._tracking.packed import PackedMask
from privkit._types.clip import Clip, Kind, Pixels
from privkit._types.errors import blamed_on
from privkit._types.geometry import Box, Mask
from privkit._types.person import Person, Sighting
from privkit._types.roles import PERSON_SEGMENTER

_NEIGHBOURS = 4
_ODD_RATIO = 1.35

Tracks = Mapping[int, dict[int, Sighting]]
"""Each person's sightings, by number. They are changed in place."""


F = TypeVar("F", bound=Found)


def outlined(found: F, context: Context) -> F:
    """With masks for everyone. They are costly, so this waits until something needs them.

    The segmenter outlines the finds, and optical flow carries those to the other frames.
    """
    tracks = {number: dict(person.sightings) for number, person in found.people.items()}
    _segment(found.clip, tracks, lambda seen: not seen.mask and seen.basis == "found", context)
    if bare := [each for each in tracks.values() if not all(s.mask for s in each.values())]:
        from privkit._tracking.outlines import carry_masks

        carry_masks(found.clip, bare, partial(context.progress, "Following outlines"))
    return replace(found, people={number: Person(number, each) for number, each in tracks.items()})


def outlined_exactly(found: F, numbers: Set[int], context: Context) -> F:
    """By the segmenter, in every frame of a video. These masks are no cautious ones."""
    if found.clip.kind != Kind.VIDEO:
        return found
    tracks = {n: dict(found.people[n].sightings) for n in sorted(numbers - found.exact.keys())}
    _segment(found.clip, tracks, lambda seen: seen.basis != "assumed", context, exact=True)
    for track in tracks.values():
        drop_odd_outlines(track)
    return replace(found, exact={**found.exact, **{n: Person(n, t) for n, t in tracks.items()}})


def drop_odd_outlines(track: dict[int, Sighting]) -> None:
    """One far larger or smaller than its neighbours took in something else, and becomes a box."""
    areas = {at: s.region.area for at, s in track.items() if s.mask and s.basis != "assumed"}
    for index, area in areas.items():
        near = range(index - _NEIGHBOURS, index + _NEIGHBOURS + 1)
        usual = median(areas[at] for at in near if at in areas)
        if not usual / _ODD_RATIO <= area <= usual * _ODD_RATIO:
            box = track[index].box
            track[index] = replace(track[index], mask=PackedMask(box, Mask.filled(box).pixels))


def _segment(
    clip: Clip,
    tracks: Tracks,
    is_wanted: Callable[[Sighting], bool],
    context: Context,
    *,
    exact: bool = False,
) -> None:
    wanted: dict[int, list[dict[int, Sighting]]] = {}
    for track in tracks.values():
        for index in (at for at, seen in track.items() if is_wanted(seen)):
            wanted.setdefault(index, []).append(track)
    if not wanted:
        return
    boxes = {at: [box for each in wanted[at] for box in prompts(each[at])] for at in sorted(wanted)}

    def frames() -> Iterator[tuple[Pixels, Sequence[Box]]]:
        for frame in clip:
            if frame.index in boxes:
                context.progress("Outlining people", frame.index / len(clip))
                yield frame.pixels, boxes[frame.index]

    segmenter, is_video = context.backends.get(PERSON_SEGMENTER), clip.kind == Kind.VIDEO
    with blamed_on("The segmenter"):
        if is_video and hasattr(segmenter, "segment_frames"):
            results = segmenter.segment_frames(frames(), exact=exact)
        else:
            results = (segmenter.segment(*prompt) for prompt in frames())
        for index, masks in zip(boxes, results, strict=True):
            left = (usable_mask(*pair, clip.box) for pair in zip(masks, boxes[index], strict=True))
            for track in wanted[index]:
                usable = as_one_mask([next(left) for _ in prompts(track[index])])
                kept = PackedMask(usable.box, usable.pixels) if is_video else usable
                track[index] = replace(track[index], mask=kept)
