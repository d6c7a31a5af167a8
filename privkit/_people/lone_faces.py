"""Adds faces to the bodies that were found, so that no face is left without a choice."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from privkit._people.choices import Choice, Choices
from privkit._people.faces import Faces, holds
from privkit._people.found_faces import FoundFaces
from privkit._people.scene import Found, FoundBy, Scene
from privkit._types.person import Face, Person, Sighting

ONLY_A_FACE = "Only a face was found."


def with_faces(found: Found, faces: FoundFaces) -> Found:
    """Only sure faces go to bodies: a false one would be covered in place of a real head."""
    drawn = [each for n, each in found.people.items() if found.found_by[n] == FoundBy.PLAN]
    open_faces = _those(faces.all, lambda at, face: not _is_in_drawn_box(face, at, drawn))
    sure = _those(open_faces, lambda _, face: faces.is_sure(face))
    doubtful = _those(open_faces, lambda _, face: not faces.is_sure(face))

    people, free = faces.hand_out(sure, list(found.people.values()))
    dismissed, free = faces.hand_out(free, found.dismissed)
    lone = faces.as_people(free, found.next_number, whole_heads=True)
    return replace(
        found,
        people={person.number: person for person in people},
        dismissed=dismissed,
        lone_faces={person.number for person in lone},
        doubtful_faces=faces.as_people(doubtful, 1, whole_heads=True),
    ).with_people(lone, FoundBy.SEARCH)


def settle_faces(scene: Scene, choices: Choices) -> Scene:
    """Once everyone has their choice: a free face on a hidden body is hidden with it."""
    bodies = scene.numbered(scene.people.keys() - scene.lone_faces)
    for person in scene.numbered(scene.lone_faces - choices.chosen):
        if not scene.choices[person.number]:
            scene = scene.with_choice(person.number, _by_holders(person, bodies, scene, choices))
    bare = [*scene.kept, *scene.dismissed]
    for doubtful in scene.doubtful_faces:
        sightings = {
            at: seen for at, seen in doubtful.sightings.items() if not _is_head_of(bare, seen, at)
        }
        person = Person(scene.next_number, sightings)
        choice = _by_holders(person, bodies, scene, choices)
        is_seen = any(seen.basis != "assumed" for seen in sightings.values())
        # A body method would erase or repaint whatever looks a little like a face.
        if is_seen and choices.need_faces([choice]) and not choices.repaints_bodies(choice):
            scene = scene.with_people([person], FoundBy.SEARCH)
            scene = scene.with_choice(person.number, choice, ONLY_A_FACE)
    return scene


def _by_holders(lone: Person, bodies: Iterable[Person], scene: Scene, choices: Choices) -> Choice:
    held = [
        scene.choices[person.number]
        for person in bodies
        for at, seen in lone.sightings.items()
        if seen.face and (body := person.sightings.get(at)) and holds(body.region, seen.face)
    ]
    return choices.others or choices.most_hiding([(), *held])


def _those(faces: Faces, is_wanted: Callable[[int, Face], bool]) -> Faces:
    return {at: [face for face in found if is_wanted(at, face)] for at, found in faces.items()}


def _seen(people: Iterable[Person], at: int) -> list[Sighting]:
    return [person.sightings[at] for person in people if at in person.sightings]


def _is_head_of(people: Iterable[Person], lone: Sighting, at: int) -> bool:
    face = lone.face
    return any(face and not seen.face and holds(seen.head, face) for seen in _seen(people, at))


def _is_in_drawn_box(face: Face, at: int, drawn: Iterable[Person]) -> bool:
    """Such a box is hidden whole."""
    return any(seen.face and face.box.share_inside(seen.box) == 1 for seen in _seen(drawn, at))
