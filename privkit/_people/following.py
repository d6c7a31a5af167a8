"""Searches a video for bodies or for faces, and gives each track as a person."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from privkit._people import faces
from privkit._people.numbering import left_to_right
from privkit._people.scene import Found, FoundBy
from privkit._tracking.packed import PackedMask
from privkit._types.backend import Backends
from privkit._types.clip import Clip, Frame
from privkit._types.errors import blamed_on
from privkit._types.geometry import Box
from privkit._types.person import Face, Person, Sighting
from privkit._types.roles import FACE_FINDER, PERSON_FINDER, FaceFinder
from privkit._types.settings import Progress

# Between key frames. At a low frame rate, bodies wait for some frames, up to the longest gap.
_BODY_SECONDS, _BODY_FRAMES, _LONGEST_GAP = 0.5, 10, 1.0
_FACE_SECONDS = 0.2
_BODY_SWING, _FACE_SWING = 0.04, 0.04
_FACE_IN_BODY = 0.7

Search = Callable[[Frame], Sequence[Sighting]]


def follow_bodies(clip: Clip, backends: Backends, every: int | None, progress: Progress) -> Found:
    """A sure face outside every body is followed too, as a head."""
    finder, face_finder = backends.get(PERSON_FINDER), backends.optional(FACE_FINDER)
    find = getattr(finder, "find_in_video", finder.find)

    def search(frame: Frame) -> list[Sighting]:
        with blamed_on(f"Finder '{backends.name(PERSON_FINDER)}'"):
            bodies = left_to_right(find(frame.pixels), frame)
        heads = [
            Sighting(faces.as_sighting(face, frame.box, whole_head=True).box, face.score)
            for face in _faces_in(frame, face_finder, backends)
            if face_finder
            and face.score >= face_finder.sure_score
            and all(face.box.share_inside(body.box) < _FACE_IN_BODY for body in bodies)
        ]
        return [replace(each, face=None) for each in bodies] + heads

    seconds = min(_LONGEST_GAP, max(_BODY_SECONDS, _BODY_FRAMES / clip.fps))
    keys = _key_frames(clip, seconds, every)
    return _follow(clip, search, keys, _BODY_SWING, partial(progress, "Finding people"))


def follow_faces(
    clip: Clip, finder: FaceFinder, backends: Backends, every: int | None, progress: Progress
) -> Found:
    def search(frame: Frame) -> list[Sighting]:
        return [Sighting(f.box, f.score, face=f) for f in _faces_in(frame, finder, backends)]

    keys = _key_frames(clip, _FACE_SECONDS, every)
    return _follow(clip, search, keys, _FACE_SWING, partial(progress, "Finding faces"))


def follow_strays(
    clip: Clip, strays: Mapping[int, Sequence[Sighting]], first_number: int, progress: Progress
) -> list[Person]:
    """`strays` has an entry for every frame that was searched."""
    from privkit._tracking.key_frames import track

    tracked = track(
        clip,
        lambda frame: left_to_right(strays.get(frame.index, ()), frame),
        strays.__contains__,
        swing=_BODY_SWING,
        progress=partial(progress, "Following those who were missed"),
        looks_again=False,
    )
    return [Person(n, _in_order(t.sightings)) for n, t in enumerate(tracked.tracks, first_number)]


def as_heads(person: Person, number: int, bounds: Box, *, whole: bool) -> Person:
    """A track of faces, with masks, so that no segmenter is loaded for it."""
    sightings = {}
    for index, seen in person.sightings.items():
        assert seen.face
        head = faces.as_sighting(seen.face, bounds, whole_head=whole)
        mask = PackedMask(head.box, head.region.pixels)
        sightings[index] = replace(head, mask=mask, score=seen.score, basis=seen.basis)
    return Person(number, sightings)


def _follow(
    clip: Clip, search: Search, keys: set[int], swing: float, progress: Callable[[float], None]
) -> Found:
    from privkit._tracking.key_frames import track

    def in_order(frame: Frame) -> Sequence[Sighting]:
        return [_packed(each) for each in left_to_right(search(frame), frame)]

    tracked = track(clip, in_order, keys.__contains__, swing=swing, progress=progress)
    numbers = {each: number for number, each in enumerate(tracked.tracks, 1)}
    return Found(
        clip=clip,
        might_be={n: {numbers[other] for other in each.might_be} for each, n in numbers.items()},
        key_frames=tracked.key_frames,
    ).with_people([Person(n, _in_order(t.sightings)) for t, n in numbers.items()], FoundBy.SEARCH)


def _packed(seen: Sighting) -> Sighting:
    return replace(seen, mask=seen.mask and PackedMask(seen.mask.box, seen.mask.pixels))


def _in_order(sightings: dict[int, Sighting]) -> dict[int, Sighting]:
    return dict(sorted(sightings.items()))


def _faces_in(frame: Frame, finder: FaceFinder | None, backends: Backends) -> Iterable[Face]:
    if finder is None:
        return []
    with blamed_on(f"Face finder '{backends.name(FACE_FINDER)}'"):
        find = getattr(finder, "find_faces_in_video", finder.find_faces)
        return faces.inside(find(frame.pixels), frame.box)


def _key_frames(clip: Clip, seconds: float, every: int | None) -> set[int]:
    if every:
        return set(range(0, len(clip), every))
    keys, times = [0], clip.times
    for index, time in enumerate(times):
        if time - times[keys[-1]] >= 0.99 * seconds:
            keys.append(index)
    return set(keys)
