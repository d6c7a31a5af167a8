"""Who is in an input, by a search or by a plan, with their choices."""

from collections.abc import Sequence

from privkit._engine import faces as face_rules
from privkit._engine.cast import Cast
from privkit._engine.choices import Choices
from privkit._engine.faces import Faces
from privkit._engine.likeness import Reference, choose_by_likeness
from privkit._engine.linking import link, walker
from privkit._engine.plans import cast_from
from privkit._types.backend import Backends
from privkit._types.clip import Clip, Frame, Kind
from privkit._types.dataset import Origin
from privkit._types.errors import blamed_on
from privkit._types.person import Face, Person, Sighting
from privkit._types.plan import PlannedInput
from privkit._types.roles import FACE_FINDER, PERSON_FINDER, FaceFinder
from privkit._types.settings import Progress


def gather_cast(
    clip: Clip,
    origin: Origin,
    planned: PlannedInput | None,
    choices: Choices,
    backends: Backends,
    progress: Progress,
    references: Sequence[Reference] = (),
) -> Cast:
    cast = Cast(clip, origin, backends, progress)
    has_bodies = bool(planned) or choices.searches_bodies
    if planned:
        cast_from(planned, cast, choices)
    elif clip.kind == Kind.SILHOUETTES:
        cast.add(walker(clip), choices.assign([1])[1], "search")
        return cast
    elif has_bodies:
        for person in _search(clip, backends, progress):
            cast.add(person, choices.others, "search")

    is_needed = references or choices.need_faces([*choices.given, *cast.choices.values()])
    finder = backends.get(FACE_FINDER) if is_needed else backends.optional(FACE_FINDER)
    faces = _search_faces(clip, finder, backends.name(FACE_FINDER), progress) if finder else {}
    sure_score = finder.sure_score if finder and has_bodies else 0

    def add_lone(free: Faces, *, sure: bool) -> None:
        chosen = {
            i: [f for f in each if (f.score >= sure_score) == sure] for i, each in free.items()
        }
        for person in face_rules.as_people(chosen, clip, cast.next_number, whole_heads=has_bodies):
            cast.add(person, choices.others, "search")
            if has_bodies:
                cast.notes[person.number].append("Only a face was found.")

    free = _hand_out(cast, faces)
    add_lone(free, sure=True)
    if not planned:
        cast.choices |= choices.assign(list(cast.people))
        cast.chosen |= set(choices.numbered)
    # Whoever is added from here on has no number in `privkit people`.
    strange = _take_back(cast, faces) if has_bodies and (cast.kept or references) else {}
    add_lone(strange, sure=True)
    # A body method would erase or repaint whatever looks a little like a face.
    if choices.need_faces([choices.others]) and not choices.repaints_bodies(choices.others):
        add_lone(free, sure=False)
        add_lone(strange, sure=False)
    if references:
        choose_by_likeness(cast, list(references), choices, backends)
    return cast


def _search(clip: Clip, backends: Backends, progress: Progress) -> list[Person]:
    finder = backends.get(PERSON_FINDER)

    def search(frame: Frame) -> list[Sighting]:
        progress("Finding people", frame.index / len(clip))
        return list(finder.find(frame.pixels))

    with blamed_on(f"Finder '{backends.name(PERSON_FINDER)}'"):
        return link(clip, search)


def _search_faces(clip: Clip, finder: FaceFinder, name: str, progress: Progress) -> Faces:
    found = {}
    with blamed_on(f"Face finder '{name}'"):
        for frame in clip:
            progress("Finding faces", frame.index / len(clip))
            found[frame.index] = face_rules.inside(finder.find_faces(frame.pixels), frame.box)
    return found


def _hand_out(cast: Cast, faces: Faces) -> Faces:
    """Returns those that are nobody's."""
    known = [*cast.people.values(), *cast.dismissed]
    known, free = face_rules.hand_out(faces, known, cast.clip.box)
    cast.people |= {person.number: person for person in known if person.number in cast.people}
    return free


def _take_back(cast: Cast, faces: Faces) -> Faces:
    """A stranger who looks over a kept person's shoulder lies in that person's box."""
    if any(faces.values()):
        cast.outline()
    strange: dict[int, list[Face]] = {index: [] for index in faces}
    for number, person in cast.people.items():
        cast.people[number], taken = face_rules.take_back(person, faces)
        for index, face in taken.items():
            strange[index].append(face)
    return strange
