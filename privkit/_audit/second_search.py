"""The audit's second search, for people whom the first one missed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from privkit._audit.findings import Finding
from privkit._media.medium import Saved
from privkit._people import faces
from privkit._people.assign import choice_for_missed
from privkit._people.context import Context
from privkit._people.following import as_heads
from privkit._people.grades import best_guess
from privkit._people.scene import FoundBy, Scene
from privkit._types.backend import Role
from privkit._types.check import Measurement
from privkit._types.clip import Frame
from privkit._types.geometry import Box, Mask, union_within
from privkit._types.person import Person, Sighting, finds_of, sightings_in
from privkit._types.roles import FACE_FINDER, PersonFinder

_SAME_PERSON_IOU = 0.6
# A followed box is wider than the person.
_SAME_FOLLOWED_IOU = 0.4
_ACCOUNTED_SHARE = 0.5
# Above what a lossy save does to a pixel.
_REPAINTED_LEVELS = 16

_Search = Callable[[Frame], tuple[Sequence[Sighting], Sequence[Mask]]]
"""Gives a frame's finds, and the places where known people account for any find."""


@dataclass(frozen=True)
class SecondSearch:
    sought: str
    finder: str
    frames: int
    """How many it searched."""
    missed: Sequence[Person]
    """Those whom nobody in the scene accounts for, numbered on from the scene."""

    def finding(self, where: str) -> Finding:
        what = f"{self.sought} unaccounted for in a second search {where}"
        measured = Measurement(
            what=what,
            meaning="A second look at the result should find nobody new.",
            value=len(self.missed),
            limit=0,
            backend=self.finder,
        )
        failed = [at for each in self.missed for at in finds_of(each)]
        return Finding("sweep", measured, failed, frames_searched=self.frames)


def search_again(scene: Scene, saved: Saved, context: Context) -> list[SecondSearch]:
    if not context.settings.audit:
        return []
    frames = context.kind.second_searches(scene, saved.clip, context, is_ours=saved.is_ours)
    searches = {role: _search_by(role, scene, context, is_ours=saved.is_ours) for role in frames}
    finds: dict[Role[Any], dict[int, list[Sighting]]] = {role: {} for role in frames}
    for original, frame in zip(scene.clip, saved.clip, strict=True) if frames else ():
        for role in (role for role in frames if frame.index in frames[role]):
            context.progress("Searching again for anyone missed", frame.index / len(saved.clip))
            found, claims = searches[role](frame)
            # Another tool may have changed every pixel, by a filter, so only people's count.
            places = [frame] if saved.is_ours else sightings_in(scene.hidden, frame.index)
            painted = [Mask.filled(each.box) for each in places]
            finds[role][frame.index] = [
                each
                for each in found
                if not _is_covered(each, claims, painted, original, frame)
                and choice_for_missed(Person(0, {frame.index: each}), scene, context)
            ]

    results: list[SecondSearch] = []
    for role, by_frame in finds.items():
        known = scene.with_people(missed_in(results), FoundBy.SECOND_SEARCH)
        missed = context.kind.as_people(by_frame, known, context) if any(by_frame.values()) else []
        if role is FACE_FINDER:
            missed = [as_heads(p, p.number, scene.clip.box, whole=len(finds) > 1) for p in missed]
        sought = "faces" if role is FACE_FINDER else "people"
        results.append(SecondSearch(sought, context.judges.name(role), len(by_frame), missed))
    return results


def missed_in(searches: Sequence[SecondSearch]) -> list[Person]:
    return [person for each in searches for person in each.missed]


def _search_by(role: Role[Any], scene: Scene, context: Context, *, is_ours: bool) -> _Search:
    if role is FACE_FINDER:
        return _for_faces(scene, context)
    return _for_bodies(context.judges.get(role), scene, is_ours=is_ours)


def _for_bodies(finder: PersonFinder, scene: Scene, *, is_ours: bool) -> _Search:
    def search(frame: Frame) -> tuple[list[Sighting], list[Mask]]:
        known = sightings_in([*scene.people.values(), *scene.dismissed], frame.index)
        # A kept person whose mask is only their box might have anyone else inside it.
        kept = sightings_in(scene.kept, frame.index)
        claims = [shape for s in kept if s.basis != "assumed" and (shape := best_guess(s.region))]
        hidden = sightings_in(scene.hidden, frame.index)
        # No check judges an assumed place, so another tool's has to show by its paint.
        unjudged = [seen for seen in hidden if seen.basis == "assumed" and not is_ours]
        known = [seen for seen in known if seen not in unjudged]
        claims += [seen.region for seen in hidden if seen not in unjudged]
        finds = (replace(each, face=None) for each in finder.sweep(frame.pixels))
        return _unmatched(list(finds), known), claims

    return search


def _for_faces(scene: Scene, context: Context) -> _Search:
    finder = context.judges.get(FACE_FINDER)
    whole = context.kind.hidden_with_any_face(scene, context)
    kept = [each for each in scene.kept if any(seen.face for seen in each.sightings.values())]

    def search(frame: Frame) -> tuple[list[Sighting], list[Mask]]:
        known = sightings_in([*scene.people.values(), *scene.dismissed], frame.index)
        claims = [seen.head for seen in known if seen.face]
        claims += [seen.region for seen in sightings_in(whole, frame.index)]
        found = faces.inside(finder.sweep_faces(frame.pixels), frame.box)
        # The first search may have missed a kept person's own face, in this frame only.
        present = [
            Person(each.number, {frame.index: seen})
            for each in kept
            if (seen := each.sightings.get(frame.index)) and seen.basis == "found"
        ]
        _, free = faces.hand_out({frame.index: found}, present, frame.box)
        return [Sighting(face.box, face.score, face=face) for face in free[frame.index]], claims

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
