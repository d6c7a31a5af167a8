"""The audit's second search, for people whom the first one missed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from privkit._audit.findings import Finding
from privkit._audit.sampling import swept_frames, unchanged_guesses
from privkit._people import faces
from privkit._people.choices import Choice, Choices
from privkit._people.following import as_heads, follow_strays
from privkit._people.numbering import numbered
from privkit._people.scene import Cast
from privkit._report import wording
from privkit._types.backend import Backends, Role
from privkit._types.check import Measurement
from privkit._types.clip import Clip, Frame, Kind
from privkit._types.errors import blamed_on
from privkit._types.geometry import Box, Mask, union_within
from privkit._types.person import Person, Sighting, finds_of, sightings_in
from privkit._types.roles import FACE_FINDER, PERSON_FINDER
from privkit._types.settings import Progress

_SAME_PERSON_IOU = 0.6
# A followed box is wider than the person.
_SAME_FOLLOWED_IOU = 0.4
_ACCOUNTED_SHARE = 0.5
# Above what a lossy save does to a pixel.
_REPAINTED_LEVELS = 16

_Search = Callable[[Frame], tuple[Sequence[Sighting], Sequence[Mask]]]
"""Gives a frame's finds, and the places where known people account for any find."""


@dataclass(frozen=True)
class Sweep:
    sought: str
    finder: str
    strays: list[Person]
    """Those whom nobody in the cast accounts for, numbered on from the cast."""
    extent: str

    def finding(self, where: str) -> Finding:
        what = f"{self.sought} unaccounted for in a second search {where}{self.extent}"
        measured = Measurement(what=what, value=len(self.strays), limit=0, backend=self.finder)
        return Finding("sweep", measured, [at for each in self.strays for at in finds_of(each)])


def sweep(
    backends: Backends,
    output: Clip,
    cast: Cast,
    choices: Choices,
    progress: Progress,
    *,
    is_ours: bool = True,
) -> list[Sweep]:
    """For bodies, faces or both: whatever the default choice treats. For `keep`, nothing.

    In a video anyone hidden may slip out from their cover, so their choices count too.
    Another tool may have changed every pixel, by a filter, so its repainting counts only on people.
    """
    is_video = cast.clip.kind == Kind.VIDEO
    treated = [choices.others, *(cast.choices.values() if is_video else ())]
    searches: dict[str, tuple[Role[Any], _Search]] = {}
    if has_bodies := choices.need_bodies(treated):
        searches["people"] = PERSON_FINDER, _for_bodies(backends, cast, is_ours=is_ours)
    face_finder = backends.optional(FACE_FINDER) if is_video and has_bodies else None
    if face_finder or choices.need_faces(treated):
        searches["faces"] = FACE_FINDER, _for_faces(backends, cast, choices)
    if not searches:
        return []

    found: dict[str, dict[int, list[Sighting]]] = {sought: {} for sought in searches}
    swept = swept_frames(cast)
    if is_video and not is_ours:
        swept |= unchanged_guesses(cast, output)
    extent = wording.extent(len(swept), len(output)) * is_video
    for original, frame in zip(cast.clip, output, strict=True):
        if frame.index not in swept:
            continue
        progress("Searching again for anyone missed", frame.index / len(output))
        hidden = sightings_in(cast.hidden, frame.index)
        painted = [Mask.filled(each.box) for each in ([frame] if is_ours else hidden)]
        for sought, (role, search) in searches.items():
            with blamed_on(f"Finder '{backends.name(role)}'"):
                finds, claims = search(frame)
            found[sought][frame.index] = [
                each
                for each in finds
                if not _is_covered(each, claims, painted, original, frame)
                and choice_for(Person(0, {frame.index: each}), cast, choices)
            ]

    sweeps: list[Sweep] = []
    for sought, (role, _) in searches.items():
        first_number = cast.next_number + len(strays_of(sweeps))
        strays = _as_people(found[sought], cast, first_number, progress)
        if role is FACE_FINDER:
            strays = [as_heads(p, p.number, output.box, whole=has_bodies) for p in strays]
        sweeps.append(Sweep(sought, backends.name(role), strays, extent))
    return sweeps


def strays_of(sweeps: Sequence[Sweep]) -> list[Person]:
    return [person for each in sweeps for person in each.strays]


def choice_for(stray: Person, cast: Cast, choices: Choices) -> Choice:
    """In a video, someone who shows right beside a hidden person's place may be that person."""
    beside = [
        cast.choices[person.number]
        for person in (cast.hidden if cast.clip.kind == Kind.VIDEO else ())
        for index, seen in finds_of(stray).items()
        if (own := person.sightings.get(index))
        and seen.box.grown(seen.box.width // 2).intersection(own.box).area
    ]
    return choices.most_hiding([choices.others, *beside])


def _as_people(
    strays: dict[int, list[Sighting]], cast: Cast, first_number: int, progress: Progress
) -> list[Person]:
    if not any(strays.values()):
        return []
    if cast.clip.kind == Kind.VIDEO:
        return follow_strays(cast.clip, strays, first_number, progress)
    (frame,) = cast.clip
    return numbered(strays[frame.index], frame, first_number)


def _for_bodies(backends: Backends, cast: Cast, *, is_ours: bool) -> _Search:
    finder = backends.get(PERSON_FINDER)
    if cast.kept:
        # Their box would account for a stranger who stands right behind them.
        cast.outline()

    def search(frame: Frame) -> tuple[list[Sighting], list[Mask]]:
        known = sightings_in([*cast.people.values(), *cast.dismissed], frame.index)
        # A kept person whose mask is only their box might have anyone else inside it.
        kept = sightings_in(cast.kept, frame.index)
        claims = [s.region for s in kept if s.basis != "assumed" and not s.region.pixels.all()]
        hidden = sightings_in(cast.hidden, frame.index)
        # No check judges an assumed place, so another tool's has to show by its paint.
        unjudged = [seen for seen in hidden if seen.basis == "assumed" and not is_ours]
        known = [seen for seen in known if seen not in unjudged]
        claims += [seen.region for seen in hidden if seen not in unjudged]
        finds = (replace(each, face=None) for each in finder.sweep(frame.pixels))
        return _unmatched(list(finds), known), claims

    return search


def _for_faces(backends: Backends, cast: Cast, choices: Choices) -> _Search:
    finder = backends.get(FACE_FINDER)
    # In a video, their faces were not followed.
    whole = [
        person
        for person in cast.hidden
        if cast.clip.kind == Kind.VIDEO and not choices.need_faces([cast.choices[person.number]])
    ]

    def search(frame: Frame) -> tuple[list[Sighting], list[Mask]]:
        known = sightings_in([*cast.people.values(), *cast.dismissed], frame.index)
        claims = [seen.head for seen in known if seen.face]
        claims += [seen.region for seen in sightings_in(whole, frame.index)]
        found = faces.inside(finder.sweep_faces(frame.pixels), frame.box)
        return [Sighting(face.box, face.score, face=face) for face in found], claims

    return search


def _unmatched(finds: Sequence[Sighting], known: Sequence[Sighting]) -> list[Sighting]:
    """Each known person explains one find, so that a second in the same place is looked into."""
    left = list(finds)
    for seen in known:
        best = max(left, key=lambda find: find.box.iou(seen.box), default=None)
        least = _SAME_PERSON_IOU if seen.basis == "found" else _SAME_FOLLOWED_IOU
        if best and best.box.iou(seen.box) >= least:
            left.remove(best)
    return left


def _is_covered(
    find: Sighting, claims: Sequence[Mask], painted: Sequence[Mask], original: Frame, saved: Frame
) -> bool:
    """A filled outline still looks like a person to a finder, and a group of them like one."""
    box = Box.around(*find.box).intersection(saved.box)
    if not box.area:
        return True
    change = np.abs(saved.pixels[box.slices].astype(np.int16) - original.pixels[box.slices])
    repainted = (change.max(axis=2) > _REPAINTED_LEVELS) & union_within(painted, box)
    return bool((union_within(claims, box) | repainted).mean() >= _ACCOUNTED_SHARE)
