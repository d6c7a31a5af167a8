"""A photo: one frame, in which each find is a person."""

from collections.abc import Mapping, Sequence, Set
from functools import cache
from typing import Any

from PIL import Image

from privkit._media.previews.numbered import numbered_page
from privkit._people import parts
from privkit._people.context import Context
from privkit._people.found_faces import FoundFaces
from privkit._people.kind_handler import F, KindHandler, Searches
from privkit._people.numbering import numbered
from privkit._people.outline import outlined
from privkit._people.scene import Found, FoundBy, Scene
from privkit._plans import photo_entries
from privkit._types.backend import Role
from privkit._types.clip import Clip, Frame
from privkit._types.errors import PrivkitError
from privkit._types.geometry import Box
from privkit._types.person import Landmarks, Person, Sighting
from privkit._types.plan import PlannedInput
from privkit._types.roles import FACE_FINDER, LANDMARKER, PERSON_FINDER, SECOND_FINDER, FaceFinder

# Matching faces to bodies, and checking each person, would take many minutes beyond this.
MOST_PEOPLE = 2000


class PhotoHandler(KindHandler):
    body_finder = PERSON_FINDER

    def find_bodies(self, clip: Clip, context: Context) -> Found:
        finder, (frame,) = context.backends.get(PERSON_FINDER), clip
        context.progress("Finding people", 0)
        finds = finder.find(frame.pixels)
        _refuse_a_crowd(len(finds), "people")
        people = numbered(parts.joined(finds, _poses(frame, context)), frame)
        return Found(clip=clip).with_people(people, FoundBy.SEARCH)

    def face_finder(self, context: Context) -> FaceFinder | None:
        backends = context.backends
        is_needed = context.choices.needs_face_finder
        return backends.get(FACE_FINDER) if is_needed else backends.optional(FACE_FINDER)

    def find_faces(self, clip: Clip, finder: FaceFinder, context: Context) -> FoundFaces:
        (frame,) = clip
        context.progress("Finding faces", 0)
        faces = finder.find_faces(frame.pixels)
        _refuse_a_crowd(len(faces), "faces")
        return FoundFaces({0: faces}, clip, finder.sure_score)

    def numbers_need_outlines(self, found: Found, faces: FoundFaces) -> bool:
        """Outlines decide which of the faces in a box is left over, and so who gets a number."""
        sure = [face for face in faces.all[0] if faces.is_sure(face)]
        _, free = faces.hand_out({0: sure}, list(found.people.values()))
        return bool(free[0] and found.people)

    def as_people(
        self, finds: Mapping[int, Sequence[Sighting]], found: Found, context: Context
    ) -> list[Person]:
        (frame,) = found.clip
        return numbered(finds[frame.index], frame, found.next_number)

    def from_entry(self, entry: PlannedInput, clip: Clip, context: Context) -> Found:
        return photo_entries.from_entry(entry, clip, context.choices)

    def outlined_exactly(self, scene: Scene, numbers: Set[int], context: Context) -> Scene:
        return outlined(scene, context)

    def with_lasting_masks(self, found: F, context: Context) -> F:
        return outlined(found, context)

    def to_entry(self, blank: PlannedInput, found: Found) -> PlannedInput:
        return photo_entries.to_entry(blank, found)

    def preview(self, found: Found) -> Image.Image:
        (frame,) = found.clip
        return numbered_page(frame.pixels, {n: p.sightings[0] for n, p in found.people.items()})

    def second_searches(
        self, scene: Scene, output: Clip, context: Context, *, is_ours: bool
    ) -> Searches:
        """For bodies, faces or both: whatever the default choice treats. For `keep`, nothing."""
        choices = context.choices
        roles: list[Role[Any]] = [SECOND_FINDER] if choices.need_bodies([choices.others]) else []
        roles += [FACE_FINDER] if choices.need_faces([choices.others]) else []
        return {role: {0} for role in roles}


def _poses(frame: Frame, context: Context) -> parts.Poses:
    """With another finder than the default, numbers depend on no model that was not named."""
    backends = context.backends
    is_default = backends.name(PERSON_FINDER) == PERSON_FINDER.default
    is_wanted = is_default or context.loader.is_named(LANDMARKER)

    @cache
    def pose_in(box: Box) -> Landmarks | None:
        landmarker = backends.optional(LANDMARKER) if is_wanted else None
        return landmarker.find_landmarks(frame.pixels, [box])[0] if landmarker else None

    return pose_in


def _refuse_a_crowd(count: int, what: str) -> None:
    if count > MOST_PEOPLE:
        raise PrivkitError(
            f"privkit found {count:,} {what} in this photo, and takes at most {MOST_PEOPLE:,}. "
            "Cut the photo into pieces, and protect each of them."
        )
