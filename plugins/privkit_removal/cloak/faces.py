"""The faces that a tagger could match, which the cloak pushes away and the audit measures."""

from collections.abc import Iterable

from privkit import Face, Person

_SMALLEST, _MOST = 32, 12


def recognizable(people: Iterable[Person], index: int) -> dict[int, Face]:
    """By number, the largest first."""
    faces = [
        (person.number, seen.face)
        for person in people
        if (seen := person.sightings.get(index)) and seen.face and seen.face.landmarks
        if max(seen.face.box.width, seen.face.box.height) >= _SMALLEST
    ]
    return dict(sorted(faces, key=lambda each: (-each[1].box.area, each[0]))[:_MOST])
