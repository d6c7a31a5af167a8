"""Who is in an input, by a search or by a plan, with their choices."""

from collections.abc import Sequence

from privkit._engine.cast import Cast
from privkit._engine.choices import Choices
from privkit._engine.face_casting import FacesAndBodies, cast_faces_alone
from privkit._engine.faces import Faces, inside
from privkit._engine.likeness import Reference, choose_by_likeness
from privkit._engine.linking import link, walker
from privkit._engine.plans import cast_from
from privkit._types.backend import Backends
from privkit._types.clip import Clip, Frame, Kind
from privkit._types.dataset import Origin
from privkit._types.errors import blamed_on
from privkit._types.person import Person, Sighting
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
    together = None
    if not has_bodies:
        cast_faces_alone(cast, faces, choices)
    elif finder and any(faces.values()):
        if planned or references or choices.need_outlines:
            # A stranger who looks over someone's shoulder lies in that person's box.
            cast.outline()
        together = FacesAndBodies(cast, faces, finder.sure_score, choices)
    if not planned:
        cast.choices |= choices.assign(list(cast.people))
        cast.chosen |= set(choices.numbered)
    if references:
        choose_by_likeness(cast, list(references), choices, backends)
    if together:
        together.settle()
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
            found[frame.index] = inside(finder.find_faces(frame.pixels), frame.box)
    return found
