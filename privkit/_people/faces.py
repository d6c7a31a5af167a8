"""Whose face is whose. A face belongs to its person, or is a person of its own."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from privkit._people.numbering import numbered
from privkit._types.clip import Clip
from privkit._types.geometry import Box, Mask
from privkit._types.person import Face, Person, Sighting

Faces = Mapping[int, Sequence[Face]]
"""By frame index."""

# From a face's box to one that also holds hair and ears, as a share of its size.
_HEAD_MARGIN = 0.3
# Of the middle of a face, since its corners are background.
_HELD_FROM = 0.7
_CORNERS = 0.2
# Shares of the person's size. Raised arms put a face well below the top.
_SMALLEST_FACE = 0.05
_USUAL_FACE = 0.14
_LOWEST_FACE = 0.4
_SECOND_BOX_FROM = 0.8
_MOST_OFF_CENTRE = 0.25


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
    (frame,) = clip
    heads = [as_sighting(face, frame.box, whole_head=whole_heads) for face in faces[frame.index]]
    return numbered(heads, frame, first_number)


def share_held(face: Face, region: Mask) -> float:
    box = face.box
    across, down = (int(_CORNERS * side) for side in (box.width, box.height))
    middle = Box(box.left + across, box.top + down, box.right - across, box.bottom - down)
    return float(region.within(middle).mean())


def holds(region: Mask, face: Face) -> bool:
    return share_held(face, region) >= _HELD_FROM


def is_where_the_head_is(face: Face, body: Box) -> bool:
    """At the top and in the middle, with the size of that body's head."""
    box = face.box
    off_centre = abs(box.left + box.right - body.left - body.right) / (2 * body.width)
    is_on_top = abs(box.top - body.top) <= box.height / 2
    return (
        is_on_top and off_centre <= _MOST_OFF_CENTRE and box.height >= _SMALLEST_FACE * body.height
    )


def hand_out(faces: Faces, people: Sequence[Person], bounds: Box) -> tuple[list[Person], Faces]:
    """The people with their faces, and the faces that fit nobody. Whoever has one keeps it."""
    tracks = [dict(person.sightings) for person in people]
    free = {}
    for index, found in faces.items():
        present = [track for track in tracks if index in track and not track[index].face]
        owned = _match(found, [track[index] for track in present], bounds)
        for place, face in owned.items():
            present[place][index] = replace(present[place][index], face=face)
        free[index] = [face for face in found if face not in owned.values()]
    return [Person(each.number, track) for each, track in zip(people, tracks, strict=True)], free


def _match(faces: Sequence[Face], bodies: Sequence[Sighting], bounds: Box) -> dict[int, Face]:
    """By place in `bodies`. Only a second box on one person shares a face."""
    fits = sorted(
        (misfit, face_at, body_at)
        for face_at, face in enumerate(faces)
        for body_at, body in enumerate(bodies)
        if (misfit := _misfit(face, body, bounds)) is not None
    )
    owned: dict[int, Face] = {}
    owners: dict[int, Sighting] = {}
    for _, face_at, body_at in fits:
        if face_at not in owners and body_at not in owned:
            owned[body_at], owners[face_at] = faces[face_at], bodies[body_at]
    for _, face_at, body_at in fits:
        if body_at not in owned and _is_second_box(
            bodies[body_at], owners[face_at], faces[face_at]
        ):
            owned[body_at] = faces[face_at]
    return owned


def _is_second_box(body: Sighting, owner: Sighting, face: Face) -> bool:
    region = body.region
    shared = owner.region.within(region.box)[region.pixels].mean()
    return bool(shared >= _SECOND_BOX_FROM and face.box.top - body.box.top <= face.box.height)


def _misfit(face: Face, seen: Sighting, bounds: Box) -> float | None:
    """Lower is likelier. None if the face cannot be theirs."""
    body, box = seen.box, face.box
    if is_only_a_face(replace(seen, face=face), bounds):
        return -math.inf
    size = max(body.width, body.height)
    share = max(box.width, box.height) / size
    drop = max(0, box.top - body.top) / size
    if share < _SMALLEST_FACE or drop > _LOWEST_FACE or not holds(seen.region, face):
        return None
    off_centre = abs(box.left + box.right - body.left - body.right) / (2 * body.width)
    too_small = max(0, math.log(_USUAL_FACE / share))
    return off_centre + 3 * drop + too_small - seen.score - 3 * share_held(face, seen.region)
