"""Who is in an input, by a search or by a plan, with their choices."""

from collections.abc import Sequence

from privkit._people.choices import Choices
from privkit._people.doubts import pass_on_hiding
from privkit._people.faces import inside
from privkit._people.following import follow_bodies, follow_faces
from privkit._people.found_faces import FoundFaces, TrackedFaces
from privkit._people.likeness import Reference, choose_by_likeness
from privkit._people.lone_faces import FacesAndBodies, cast_faces_alone
from privkit._people.numbering import numbered, walker
from privkit._people.scene import Cast
from privkit._plans.matching import cast_from
from privkit._types.backend import Backends
from privkit._types.clip import Clip, Kind
from privkit._types.dataset import Origin
from privkit._types.errors import blamed_on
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
        search_bodies(cast, choices, backends, progress)

    every_choice = [*choices.given, *cast.choices.values()]
    is_needed = references or choices.need_faces(every_choice)
    # A video's search for bodies takes in the faces outside them.
    is_useful = clip.kind != Kind.VIDEO or () in every_choice
    finder = backends.get(FACE_FINDER) if is_needed else backends.optional(FACE_FINDER)
    together = None
    if finder and (is_needed or is_useful):
        faces = _search_faces(cast, finder, choices, backends, progress, is_alone=not has_bodies)
        if not has_bodies:
            cast_faces_alone(cast, faces, choices)
        elif any(faces.all.values()):
            if planned or references or choices.need_outlines:
                # A stranger who looks over someone's shoulder lies in that person's box.
                cast.outline()
            together = FacesAndBodies(cast, faces, choices)
    if not planned:
        cast.choices |= choices.assign(list(cast.people))
        cast.chosen |= set(choices.numbered)
    matched = choose_by_likeness(cast, list(references), choices, backends) if references else set()
    if clip.kind == Kind.VIDEO:
        pass_on_hiding(cast, choices, matched)
    if together:
        together.settle()
    return cast


def search_bodies(cast: Cast, choices: Choices, backends: Backends, progress: Progress) -> None:
    if cast.clip.kind == Kind.VIDEO:
        followed = follow_bodies(cast.clip, backends, choices.look_every, progress)
        people, cast.might_be = followed.people, followed.might_be
        cast.key_frames = followed.key_frames
    else:
        finder, (frame,) = backends.get(PERSON_FINDER), cast.clip
        progress("Finding people", 0)
        with blamed_on(f"Finder '{backends.name(PERSON_FINDER)}'"):
            people = numbered(finder.find(frame.pixels), frame)
    for person in people:
        cast.add(person, choices.others, "search")


def _search_faces(
    cast: Cast,
    finder: FaceFinder,
    choices: Choices,
    backends: Backends,
    progress: Progress,
    *,
    is_alone: bool,
) -> FoundFaces:
    clip = cast.clip
    if clip.kind == Kind.VIDEO:
        followed = follow_faces(clip, finder, backends, choices.look_every, progress)
        if is_alone:
            cast.might_be, cast.key_frames = followed.might_be, followed.key_frames
        return TrackedFaces(followed, clip, finder.sure_score)
    (frame,) = clip
    progress("Finding faces", 0)
    with blamed_on(f"Face finder '{backends.name(FACE_FINDER)}'"):
        faces = {0: inside(finder.find_faces(frame.pixels), frame.box)}
    return FoundFaces(faces, clip, finder.sure_score)
