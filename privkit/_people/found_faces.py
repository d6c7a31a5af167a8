"""The faces of a clip, and how they make people: in a photo one each, in a video by tracks."""

from collections.abc import Sequence
from dataclasses import replace

from privkit._people.faces import Faces, as_people, hand_out
from privkit._people.following import as_heads
from privkit._people.scene import Found, FoundBy
from privkit._types.clip import Clip
from privkit._types.person import Face, Person, Sighting

_ON_BODY_FROM = 0.7


class FoundFaces:
    def __init__(self, faces: Faces, clip: Clip, sure_score: float) -> None:
        self.all = faces
        self._clip, self._sure_score = clip, sure_score
        self._search = Found(clip=clip)

    def is_sure(self, face: Face) -> bool:
        return face.score >= self._sure_score

    def as_found(self) -> Found:
        """Where no body is searched for, each face is a person."""
        people = self.as_people(self.all, 1, whole_heads=False)
        return self._search.with_people(people, FoundBy.FACE_SEARCH)

    def hand_out(self, faces: Faces, people: Sequence[Person]) -> tuple[list[Person], Faces]:
        """The people with their faces, and the faces that fit nobody."""
        return hand_out(faces, people, self._clip.box)

    def as_people(self, faces: Faces, first_number: int, *, whole_heads: bool) -> list[Person]:
        return as_people(faces, self._clip, first_number, whole_heads=whole_heads)


class TrackedFaces(FoundFaces):
    """A face is as sure as the best find of its track."""

    def __init__(self, followed: Found, sure_score: float) -> None:
        self._tracks = list(followed.people.values())
        self._best: dict[int, float] = {}
        faces: dict[int, list[Face]] = {}
        for track in self._tracks:
            best = max(seen.score for seen in track.sightings.values())
            for index, seen in track.sightings.items():
                assert seen.face
                faces.setdefault(index, []).append(seen.face)
                self._best[id(seen.face)] = best
        super().__init__(faces, followed.clip, sure_score)
        self._search = replace(followed, people={}, found_by={})

    def is_sure(self, face: Face) -> bool:
        return self._best[id(face)] >= self._sure_score

    def hand_out(self, faces: Faces, people: Sequence[Person]) -> tuple[list[Person], Faces]:
        """An assumed face goes to nobody: it would be covered in place of their real head."""
        real = {at: [face for face in found if face.score] for at, found in faces.items()}
        owners, free = super().hand_out(real, people)
        bodies = [dict(person.sightings) for person in owners]
        left = {at: [face for face in found if not face.score] for at, found in faces.items()}
        for track in self._tracks:
            for index in _to_usual_owner(track, free, bodies):
                face = track.sightings[index].face
                assert face
                left[index].append(face)
        return [Person(p.number, body) for p, body in zip(owners, bodies, strict=True)], left

    def as_people(self, faces: Faces, first_number: int, *, whole_heads: bool) -> list[Person]:
        people: list[Person] = []
        for track in self._tracks:
            own = {at: seen for at, seen in track.sightings.items() if _is_in(seen, faces, at)}
            if any(seen.basis != "assumed" for seen in own.values()):
                number = first_number + len(people)
                people.append(as_heads(Person(0, own), number, self._clip.box, whole=whole_heads))
        return people


def _is_in(seen: Sighting, faces: Faces, index: int) -> bool:
    return any(face is seen.face for face in faces.get(index, ()))


def _to_usual_owner(track: Person, free: Faces, bodies: list[dict[int, Sighting]]) -> list[int]:
    """Gives a face that fitted nobody for a moment to whoever has it in most other frames.

    Returns the frames in which it stays free.
    """
    unowned = [at for at, seen in track.sightings.items() if _is_in(seen, free, at)]
    if not unowned:
        return []

    def owned_by(body: dict[int, Sighting]) -> int:
        return sum(
            at in body and body[at].face is seen.face for at, seen in track.sightings.items()
        )

    owner = max(bodies, key=owned_by, default={})
    if owned_by(owner) <= len(unowned):
        return unowned
    left = []
    for index in unowned:
        face, body = track.sightings[index].face, owner.get(index)
        if face and body and not body.face and face.box.share_inside(body.box) >= _ON_BODY_FROM:
            owner[index] = replace(body, face=face)
        else:
            left.append(index)
    return left
