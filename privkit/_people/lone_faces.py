"""Adds the faces of a clip to its cast, so that none is left without a choice."""

from collections.abc import Callable, Iterable

from privkit._people.choices import Choice, Choices
from privkit._people.faces import Faces, holds
from privkit._people.found_faces import FoundFaces
from privkit._people.scene import Cast
from privkit._types.person import Face, Person, Sighting

FACE_SEARCH = "face-search"


def _those(faces: Faces, is_wanted: Callable[[int, Face], bool]) -> Faces:
    return {at: [face for face in found if is_wanted(at, face)] for at, found in faces.items()}


def cast_faces_alone(cast: Cast, found: FoundFaces, choices: Choices) -> None:
    for person in found.as_people(found.all, 1, whole_heads=False):
        cast.add(person, choices.others, FACE_SEARCH)


class FacesAndBodies:
    """Only sure faces go to bodies: a false one would be covered in place of a real head."""

    def __init__(self, cast: Cast, found: FoundFaces, choices: Choices) -> None:
        """Numbers the sure faces that are nobody's."""
        self._cast, self._found, self._choices = cast, found, choices
        self._bodies = set(cast.people)
        drawn = [cast.people[n] for n in self._bodies if cast.found_by[n] == "plan"]
        faces = _those(found.all, lambda at, face: not _is_in_drawn_box(face, at, drawn))
        self._doubtful = _those(faces, lambda _, face: not found.is_sure(face))

        sure = _those(faces, lambda _, face: found.is_sure(face))
        people, free = found.hand_out(sure, list(cast.people.values()))
        cast.people = {person.number: person for person in people}
        cast.dismissed, free = found.hand_out(free, cast.dismissed)
        self._lone = found.as_people(free, cast.next_number, whole_heads=True)
        for person in self._lone:
            self._add(person, choices.others)

    def settle(self) -> None:
        """Once everyone has their choice: a free face on a hidden body is hidden with it."""
        cast, choices = self._cast, self._choices
        for person in self._lone:
            if person.number not in cast.chosen and not cast.choices[person.number]:
                cast.choices[person.number] = self._by_holders(person)
        doubtful = _those(self._doubtful, lambda at, face: not self._is_on_a_bare_head(face, at))
        for person in self._found.as_people(doubtful, cast.next_number, whole_heads=True):
            choice = self._by_holders(person)
            # A body method would erase or repaint whatever looks a little like a face.
            if choices.need_faces([choice]) and not choices.repaints_bodies(choice):
                self._add(Person(cast.next_number, person.sightings), choice)

    def _add(self, person: Person, choice: Choice) -> None:
        self._cast.add(person, choice, "search")
        self._cast.notes[person.number].append("Only a face was found.")

    def _by_holders(self, lone: Person) -> Choice:
        cast = self._cast
        holders = [
            number
            for number in sorted(self._bodies)
            for at, seen in lone.sightings.items()
            if seen.face
            and (body := cast.people[number].sightings.get(at))
            and holds(body.region, seen.face)
        ]
        return self._choices.others or self._choices.most_hiding(
            [(), *(cast.choices[n] for n in holders)]
        )

    def _is_on_a_bare_head(self, face: Face, at: int) -> bool:
        """Then it is the face of someone who is kept, or of a find that was deleted."""
        heads = _seen([*self._cast.kept, *self._cast.dismissed], at)
        return any(not seen.face and holds(seen.head, face) for seen in heads)


def _seen(people: Iterable[Person], at: int) -> list[Sighting]:
    return [person.sightings[at] for person in people if at in person.sightings]


def _is_in_drawn_box(face: Face, at: int, drawn: Iterable[Person]) -> bool:
    """Such a box is hidden whole."""
    return any(seen.face and face.box.share_inside(seen.box) == 1 for seen in _seen(drawn, at))
