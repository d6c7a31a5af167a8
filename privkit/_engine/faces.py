"""Whose face is whose. A face belongs to its person, or is a person of its own."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from privkit._engine.linking import link
from privkit._types.clip import Clip
from privkit._types.geometry import Box, Mask
from privkit._types.person import Face, Person, Sighting

Faces = Mapping[int, Sequence[Face]]
"""By frame index."""

# From a face's box to one that also holds hair and ears, as a share of its size.
_HEAD_MARGIN = 0.3
_MIN_SHARE_IN_BOX = 0.6
_MIN_SHARE_IN_MASK = 0.4
# Shares of the person's size. Raised arms put a face well below the top.
_SMALLEST_FACE = 0.05
_USUAL_FACE = 0.14
_LOWEST_FACE = 0.4


def inside(faces: Iterable[Face], bounds: Box) -> list[Face]:
    clipped = (replace(face, box=Box.around(*face.box).intersection(bounds)) for face in faces)
    return [face for face in clipped if face.box.area]


def as_sighting(face: Face, bounds: Box, *, whole_head: bool) -> Sighting:
    """It comes with a mask, so that no segmenter is loaded for it."""
    margin = round(_HEAD_MARGIN * max(face.box.width, face.box.height)) if whole_head else 0
    box = face.box.grown(margin).intersection(bounds)
    return Sighting(box, face.score, Mask.filled(box), face)


def is_only_a_face(seen: Sighting, bounds: Box) -> bool:
    face = seen.face
    return bool(face and seen.box in (face.box, as_sighting(face, bounds, whole_head=True).box))


def as_people(faces: Faces, clip: Clip, first_number: int, *, whole_heads: bool) -> list[Person]:
    if not any(faces.values()):
        return []
    return link(
        clip,
        lambda frame: [
            as_sighting(face, frame.box, whole_head=whole_heads) for face in faces[frame.index]
        ],
        first_number,
    )


def hand_out(faces: Faces, people: Sequence[Person], bounds: Box) -> tuple[list[Person], Faces]:
    """The people with their faces, and the faces that fit nobody.

    It goes by boxes alone, so that numbers do not depend on whether anyone has been outlined.
    """
    tracks = [dict(person.sightings) for person in people]
    left = {}
    for index, found in faces.items():
        present = [track for track in tracks if index in track]
        fits = sorted(
            (misfit, face_at, person_at)
            for face_at, face in enumerate(found)
            for person_at, track in enumerate(present)
            if (misfit := _misfit(face, track[index], bounds)) is not None
        )
        free, faceless = dict(enumerate(found)), dict(enumerate(present))
        for _, face_at, person_at in fits:
            if face_at in free and person_at in faceless:
                track = faceless.pop(person_at)
                track[index] = replace(track[index], face=free.pop(face_at))
        left[index] = list(free.values())
    return [Person(each.number, track) for each, track in zip(people, tracks, strict=True)], left


def take_back(person: Person, faces: Faces) -> tuple[Person, dict[int, Face]]:
    """Without those of `faces` that their outline shows to be someone else's, and those."""
    strange = {
        index: seen.face
        for index, seen in person.sightings.items()
        if seen.face
        and seen.face in faces.get(index, ())
        and seen.region.within(seen.face.box).mean() < _MIN_SHARE_IN_MASK
    }
    bare = {index: replace(person.sightings[index], face=None) for index in strange}
    return Person(person.number, {**person.sightings, **bare}), strange


def _misfit(face: Face, seen: Sighting, bounds: Box) -> float | None:
    """Lower is likelier. None if the face cannot be theirs."""
    body, box = seen.box, face.box
    if is_only_a_face(replace(seen, face=face), bounds):
        return -math.inf
    size = max(body.width, body.height)
    share = max(box.width, box.height) / size
    drop = max(0, box.top - body.top) / size
    if box.share_inside(body) < _MIN_SHARE_IN_BOX or share < _SMALLEST_FACE or drop > _LOWEST_FACE:
        return None
    off_centre = abs(box.left + box.right - body.left - body.right) / (2 * body.width)
    too_small = max(0, math.log(_USUAL_FACE / share))
    return off_centre + 3 * drop + too_small - seen.score - face.score
