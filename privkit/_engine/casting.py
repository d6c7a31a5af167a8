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
    sure_score = finder.sure_score if finder else 1
    unsure = _add_faces(cast, faces, sure_score, choices, has_bodies=has_bodies)
    if not planned:
        cast.choices |= choices.assign(list(cast.people))
        cast.chosen |= set(choices.numbered)
    if has_bodies and (cast.kept or references):
        _take_back_strange_faces(cast, faces, choices)
    # A body method would erase or repaint whatever else looks a little like a face.
    if choices.need_faces([choices.others]) and not choices.repaints_bodies(choices.others):
        _add_lone(cast, unsure, choices, has_bodies=has_bodies)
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


def _add_faces(
    cast: Cast, faces: Faces, sure_score: float, choices: Choices, *, has_bodies: bool
) -> Faces:
    """Returns the doubtful faces that are nobody's. `privkit people` gives those no number."""
    if not has_bodies:
        _add_lone(cast, faces, choices, has_bodies=False)
        return {}
    known = [*cast.people.values(), *cast.dismissed]
    known, left = face_rules.hand_out(faces, known, cast.clip.box)
    cast.people |= {person.number: person for person in known if person.number in cast.people}
    sure = {at: [face for face in each if face.score >= sure_score] for at, each in left.items()}
    _add_lone(cast, sure, choices, has_bodies=True)
    return {at: [face for face in each if face.score < sure_score] for at, each in left.items()}


def _add_lone(cast: Cast, faces: Faces, choices: Choices, *, has_bodies: bool) -> None:
    for person in face_rules.as_people(faces, cast.clip, cast.next_number, whole_heads=has_bodies):
        cast.add(person, choices.others, "search")
        if has_bodies:
            cast.notes[person.number].append("Only a face was found.")


def _take_back_strange_faces(cast: Cast, faces: Faces, choices: Choices) -> None:
    """A stranger who looks over a kept person's shoulder lies in that person's box."""
    if not any(faces.values()):
        return
    cast.outline()
    strange: dict[int, list[Face]] = {index: [] for index in range(len(cast.clip))}
    for number, person in cast.people.items():
        cast.people[number], taken = face_rules.take_back(person, faces)
        for index, face in taken.items():
            strange[index].append(face)
    _add_lone(cast, strange, choices, has_bodies=True)
