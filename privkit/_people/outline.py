"""Gives sightings their masks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import median

from privkit._people.numbering import usable_mask
from privkit._tracking.packed import PackedMask
from privkit._types.backend import Backends
from privkit._types.clip import Clip, Kind, Pixels
from privkit._types.errors import blamed_on
from privkit._types.geometry import Box, Mask
from privkit._types.person import Sighting
from privkit._types.roles import PERSON_SEGMENTER
from privkit._types.settings import Progress

_NEIGHBOURS = 4
_ODD_RATIO = 1.35

Tracks = Mapping[int, dict[int, Sighting]]
"""Each person's sightings, by number. They are changed in place."""


def outline(clip: Clip, tracks: Tracks, backends: Backends, progress: Progress) -> None:
    """The segmenter outlines the finds, and optical flow carries those to the other frames."""
    segment(clip, tracks, lambda seen: not seen.mask and seen.basis == "found", backends, progress)
    if bare := [each for each in tracks.values() if not all(s.mask for s in each.values())]:
        from privkit._tracking.outlines import carry_masks

        carry_masks(clip, bare, partial(progress, "Following outlines"))


def drop_odd_outlines(track: dict[int, Sighting]) -> None:
    """One far larger or smaller than its neighbours took in something else, and becomes a box."""
    areas = {at: s.region.area for at, s in track.items() if s.mask and s.basis != "assumed"}
    for index, area in areas.items():
        near = range(index - _NEIGHBOURS, index + _NEIGHBOURS + 1)
        usual = median(areas[at] for at in near if at in areas)
        if not usual / _ODD_RATIO <= area <= usual * _ODD_RATIO:
            box = track[index].box
            track[index] = replace(track[index], mask=PackedMask(box, Mask.filled(box).pixels))


def segment(
    clip: Clip,
    tracks: Tracks,
    is_wanted: Callable[[Sighting], bool],
    backends: Backends,
    progress: Progress,
    *,
    exact: bool = False,
) -> None:
    wanted: dict[int, list[dict[int, Sighting]]] = {}
    for track in tracks.values():
        for index in (at for at, seen in track.items() if is_wanted(seen)):
            wanted.setdefault(index, []).append(track)
    if not wanted:
        return
    boxes = {at: [track[at].box for track in wanted[at]] for at in sorted(wanted)}

    def prompts() -> Iterator[tuple[Pixels, Sequence[Box]]]:
        for frame in clip:
            if frame.index in boxes:
                progress("Outlining people", frame.index / len(clip))
                yield frame.pixels, boxes[frame.index]

    segmenter, is_video = backends.get(PERSON_SEGMENTER), clip.kind == Kind.VIDEO
    with blamed_on("The segmenter"):
        if is_video and hasattr(segmenter, "segment_frames"):
            results = segmenter.segment_frames(prompts(), exact=exact)
        else:
            results = (segmenter.segment(*prompt) for prompt in prompts())
        for index, masks in zip(boxes, results, strict=True):
            for track, box, mask in zip(wanted[index], boxes[index], masks, strict=True):
                usable = usable_mask(mask, box, clip.box)
                kept = PackedMask(usable.box, usable.pixels) if is_video else usable
                track[index] = replace(track[index], mask=kept)
