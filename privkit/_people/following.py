"""Searches a video for bodies or for faces, and gives each track as a person."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from privkit._people import faces
from privkit._people.numbering import left_to_right
from privkit._people.scene import Found, FoundBy
from privkit._tracking.packed import PackedMask
from privkit._types.backend import Backends
from privkit._types.clip import Clip, Frame
from privkit._types.geometry import Box
from privkit._types.person import Face, Person, Sighting
from privkit._types.roles import FACE_FINDER, VIDEO_FINDER, FaceFinder, PersonFinder
from privkit._types.settings import Progress

if TYPE_CHECKING:
    from privkit._tracking.track import Tracked

# Between key frames. At a low frame rate, bodies wait for some frames, up to twice as long.
_BODY_SECONDS, _BODY_FRAMES = 0.5, 10
_FACE_SECONDS = 0.2
_FACE_IN_BODY = 0.7


def follow_bodies(clip: Clip, backends: Backends, every: int | None, progress: Progress) -> Found:
    """In every frame, unless the user or the finder says that this is too slow."""
    from privkit._tracking.track import HeadStart, track

    finder = backends.get(VIDEO_FINDER)
    search = _BodySearch(finder, backends.optional(FACE_FINDER))
    interval = getattr(finder, "video_interval", 0)
    glances, threads = not (every or interval), getattr(finder, "video_threads", 1)
    seconds = interval or _BODY_SECONDS
    seconds = min(2 * seconds, max(seconds, _BODY_FRAMES / clip.fps))
    tracked = track(
        clip,
        search.thoroughly,
        _key_frames(clip, seconds, every),
        glance=search.at_a_glance if glances else None,
        head_start=HeadStart(search.upright, threads) if glances and threads > 1 else None,
        drops_scenery=glances,
        progress=partial(progress, "Finding people"),
    )
    return _as_found(tracked, clip)


def follow_faces(clip: Clip, finder: FaceFinder, every: int | None, progress: Progress) -> Found:
    from privkit._tracking.track import HeadStart, track

    def as_search(find: Callable[[Frame], Sequence[Face]]) -> Callable[[Frame], list[Sighting]]:
        return _once_a_frame(
            lambda frame: _in_order([Sighting(f.box, f.score, face=f) for f in find(frame)], frame)
        )

    search, glance = (
        as_search(lambda frame: _faces_in(frame, finder)),
        getattr(finder, "glance_at_faces", None),
    )
    scout = as_search(lambda frame: glance(frame.pixels)) if glance else None
    keys, threads = _key_frames(clip, _FACE_SECONDS, every), getattr(finder, "video_threads", 1)

    def first_look(frame: Frame) -> list[Sighting]:
        return search(frame) if keys(frame.index) else scout(frame) if scout else []

    tracked = track(
        clip,
        search,
        keys,
        scout=scout,
        head_start=HeadStart(first_look, threads) if threads > 1 else None,
        progress=partial(progress, "Finding faces"),
    )
    return _as_found(tracked, clip)


def follow_strays(
    clip: Clip, strays: Mapping[int, Sequence[Sighting]], first_number: int, progress: Progress
) -> list[Person]:
    """`strays` has an entry for every frame that was searched."""
    from privkit._tracking.track import track

    tracked = track(
        clip,
        lambda frame: _in_order(strays.get(frame.index, ()), frame),
        strays.__contains__,
        progress=partial(progress, "Following those who were missed"),
        looks_again=False,
    )
    return [Person(n, each.sightings) for n, each in enumerate(tracked.tracks, first_number)]


def as_heads(person: Person, number: int, bounds: Box, *, whole: bool) -> Person:
    """A track of faces, with masks, so that no segmenter is loaded for it."""
    sightings = {}
    for index, seen in person.sightings.items():
        assert seen.face
        head = faces.as_sighting(seen.face, bounds, whole_head=whole)
        mask = PackedMask(head.box, head.region.pixels)
        sightings[index] = replace(head, mask=mask, score=seen.score, basis=seen.basis)
    return Person(number, sightings)


class _BodySearch:
    """A key frame is also searched for people who are not upright, and for faces without a body."""

    def __init__(self, finder: PersonFinder, face_finder: FaceFinder | None) -> None:
        find = getattr(finder, "find_in_video", finder.find)
        self.upright = _once_a_frame(lambda frame: list(find(frame.pixels)))
        self._find_turned: Callable[..., Sequence[Sighting]] = getattr(
            finder, "find_turned", lambda pixels, known: []
        )
        self._face_finder = face_finder
        self._turned: WeakKeyDictionary[Frame, list[Sighting]] = WeakKeyDictionary()
        self._has_turned_people = False

    def at_a_glance(self, frame: Frame) -> list[Sighting]:
        """Once someone turned is found, every frame is turned until a key frame shows nobody so."""
        return _in_order(self._bodies(frame, turns=self._has_turned_people), frame)

    def thoroughly(self, frame: Frame) -> list[Sighting]:
        bodies, finder = self._bodies(frame, turns=True), self._face_finder
        self._has_turned_people = bool(self._turned[frame])
        heads = [
            Sighting(faces.as_sighting(face, frame.box, whole_head=True).box, face.score)
            for face in (_faces_in(frame, finder) if finder else ())
            if finder
            and face.score >= finder.sure_score
            and all(face.box.share_inside(body.box) < _FACE_IN_BODY for body in bodies)
        ]
        return _in_order(bodies + heads, frame)

    def _bodies(self, frame: Frame, *, turns: bool) -> list[Sighting]:
        upright = self.upright(frame)
        if turns and frame not in self._turned:
            self._turned[frame] = list(self._find_turned(frame.pixels, upright))
        return [replace(each, face=None) for each in upright + self._turned.get(frame, [])]


def _once_a_frame(search: Callable[[Frame], list[Sighting]]) -> Callable[[Frame], list[Sighting]]:
    """Remembered for as long as anyone holds the frame."""
    known: WeakKeyDictionary[Frame, list[Sighting]] = WeakKeyDictionary()

    def remembered(frame: Frame) -> list[Sighting]:
        if frame not in known:
            known[frame] = search(frame)
        return known[frame]

    return remembered


def _as_found(tracked: Tracked, clip: Clip) -> Found:
    tracks = dict(enumerate(tracked.tracks, 1))
    return Found(
        clip=clip,
        might_be={n: {place + 1 for place in each.might_be} for n, each in tracks.items()},
        likely={n: {place + 1 for place in each.likely} for n, each in tracks.items()},
        key_frames=tracked.key_frames,
    ).with_people([Person(n, each.sightings) for n, each in tracks.items()], FoundBy.SEARCH)


def _in_order(finds: Sequence[Sighting], frame: Frame) -> list[Sighting]:
    """With any masks packed, since they are held for the whole clip."""
    return [
        replace(each, mask=each.mask and PackedMask(each.mask.box, each.mask.pixels))
        for each in left_to_right(finds, frame)
    ]


def _faces_in(frame: Frame, finder: FaceFinder) -> Sequence[Face]:
    return getattr(finder, "find_faces_in_video", finder.find_faces)(frame.pixels)


def _key_frames(clip: Clip, seconds: float, every: int | None) -> Callable[[int], bool]:
    from privkit._tracking.views import spaced

    return set(range(0, len(clip), every) if every else spaced(clip.times, seconds)).__contains__
