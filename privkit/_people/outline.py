"""Gives sightings their masks and landmarks. Both are costly, so they wait until needed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import replace
from typing import TypeVar

from privkit._people.context import Context
from privkit._people.corrections import (
    drop_odd_outlines,
    mark_agreed_parts,
    widen_doubtful_outlines,
)
from privkit._people.grades import best_guess
from privkit._people.scene import Found, Scene
from privkit._people.segmenting import Wanted, segment
from privkit._tracking.packed import packed
from privkit._types.clip import Frame
from privkit._types.geometry import Mask, Outline, PaintedMask
from privkit._types.person import Person, Sighting
from privkit._types.roles import LANDMARKER, PERSON_SEGMENTER

# How far a limb or a mask may reach beyond a person's box, as a share of their height.
_NEAR = 0.1

F = TypeVar("F", bound=Found)
Parts = Mapping[int, Set[int]]
"""Frames, by a person's number."""
_Tracks = dict[int, dict[int, Sighting]]


def outlined(
    found: F, context: Context, only: Parts | None = None, *, posed: Parts | None = None
) -> F:
    """With masks for everyone, or for `only`, and with landmarks for `posed`."""
    # One look at a photo serves all who are in it.
    if only is None or (len(found.clip) == 1 and any(only.values())):
        only = {number: person.sightings.keys() for number, person in found.people.items()}
    tracks = {number: dict(person.sightings) for number, person in found.people.items()}
    bare = _those(tracks, only, lambda seen: not seen.mask and seen.basis != "assumed")
    unposed = _those(tracks, posed or {}, lambda s: not s.landmarks and s.basis != "assumed")
    segmenter = context.kind.segmenter(context) if bare else None
    indices = unposed.keys() | (bare.keys() if segmenter else set())
    frames = _reading_poses(_frames(found, indices, context), unposed, tracks, context)
    if segmenter:
        _give(found, tracks, segment(frames, bare, segmenter, is_video=len(found.clip) > 1))
    else:
        _exhaust(frames)
    _give(found, tracks, _boxes(_those(tracks, only, lambda seen: not seen.mask)))
    if segmenter and len(found.clip) > 1:
        _give(found, tracks, widen_doubtful_outlines(tracks, bare, found.key_frames))
        mark_agreed_parts(tracks, bare)
    return replace(found, people=_people(tracks))


def outlined_around_kept(scene: Scene, context: Context) -> Scene:
    """With masks for the kept, and for the hidden wherever they come near one of those."""
    parts, hidden = defaultdict[int, set[int]](set), scene.hidden
    for kept in scene.kept:
        for index, seen in kept.sightings.items():
            near = seen.box.grown(round(_NEAR * seen.box.height))
            for person in (kept, *hidden):
                if (other := person.sightings.get(index)) and other.box.intersection(near).area:
                    parts[person.number].add(index)
    return context.kind.check_crossings(outlined(scene, context, parts), context)


def outlined_exactly(found: F, numbers: Set[int], context: Context) -> F:
    """With the likeliest outlines of these people in a video, and not cautious ones."""
    tracks = {n: dict(found.people[n].sightings) for n in sorted(numbers - found.exact.keys())}
    whole = {number: track.keys() for number, track in tracks.items()}
    if wanted := _those(tracks, whole, _lacks_best_guess):
        segmenter = context.kind.segmenter(context) or context.backends.get(PERSON_SEGMENTER)
        frames = _frames(found, wanted.keys(), context)
        _give(found, tracks, segment(frames, wanted, segmenter, is_video=True, exact=True))
    for track in tracks.values():
        for index, seen in track.items():
            if not isinstance(seen.mask, PaintedMask):
                exact = best_guess(seen.region) or Mask.filled(seen.box)
                track[index] = replace(seen, mask=packed(exact))
        drop_odd_outlines(track)
    return replace(found, exact={**found.exact, **_people(tracks)})


def _lacks_best_guess(seen: Sighting) -> bool:
    return seen.basis != "assumed" and not isinstance(seen.mask, Outline | PaintedMask)


def _those(tracks: _Tracks, parts: Parts, is_wanted: Callable[[Sighting], bool]) -> Wanted:
    wanted = defaultdict[int, dict[int, Sighting]](dict)
    for number, indices in sorted(parts.items()):
        for index in indices:
            if is_wanted(seen := tracks[number][index]):
                wanted[index][number] = seen
    return dict(wanted)


def _frames(found: Found, indices: Set[int], context: Context) -> Iterator[Frame]:
    last = max(indices, default=None)
    for frame in found.clip if indices else ():
        if frame.index in indices:
            context.progress("Outlining people", frame.index / len(found.clip))
            yield frame
        if frame.index == last:
            return


def _reading_poses(
    frames: Iterable[Frame], wanted: Wanted, tracks: _Tracks, context: Context
) -> Iterator[Frame]:
    """Just before each frame is outlined, so that a model which does both can run once."""
    for frame in frames:
        if people := wanted.get(frame.index):
            boxes = [seen.box for seen in people.values()]
            poses = context.backends.get(LANDMARKER).find_landmarks(frame.pixels, boxes)
            for number, pose in zip(people, poses, strict=True):
                tracks[number][frame.index] = replace(tracks[number][frame.index], landmarks=pose)
        yield frame


def _exhaust(frames: Iterable[Frame]) -> None:
    for _ in frames:
        pass


def _boxes(wanted: Wanted) -> Iterator[tuple[int, int, Mask]]:
    for index, people in wanted.items():
        for number, seen in people.items():
            yield number, index, Mask.filled(seen.box)


def _give(found: Found, tracks: _Tracks, masks: Iterable[tuple[int, int, Mask]]) -> None:
    for number, index, mask in masks:
        tracks[number][index] = replace(tracks[number][index], mask=found.held(mask))


def _people(tracks: _Tracks) -> dict[int, Person]:
    return {number: Person(number, track) for number, track in tracks.items()}
