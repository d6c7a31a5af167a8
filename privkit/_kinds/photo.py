"""A photo: one frame, in which each find is a person."""

from collections.abc import Mapping, Sequence
from typing import Any

from PIL import Image

from privkit._media.previews.numbered import numbered_page
from privkit._people.context import Context
from privkit._people.faces import inside
from privkit._people.found_faces import FoundFaces
from privkit._people.kind_handler import KindHandler, Searches
from privkit._people.numbering import numbered
from privkit._people.outline import outlined
from privkit._people.scene import Found, FoundBy, Scene
from privkit._plans import photo_entries
from privkit._types.backend import Role
from privkit._types.clip import Clip
from privkit._types.errors import blamed_on
from privkit._types.person import Person, Sighting
from privkit._types.plan import PlannedInput
from privkit._types.roles import FACE_FINDER, PERSON_FINDER, SECOND_FINDER, FaceFinder


class PhotoHandler(KindHandler):
    def find_bodies(self, clip: Clip, context: Context) -> Found:
        finder, (frame,) = context.backends.get(PERSON_FINDER), clip
        context.progress("Finding people", 0)
        with blamed_on(f"Finder '{context.backends.name(PERSON_FINDER)}'"):
            people = numbered(finder.find(frame.pixels), frame)
        return Found(clip=clip).with_people(people, FoundBy.SEARCH)

    def face_finder(self, context: Context) -> FaceFinder | None:
        backends = context.backends
        is_needed = context.choices.needs_face_finder
        return backends.get(FACE_FINDER) if is_needed else backends.optional(FACE_FINDER)

    def find_faces(self, clip: Clip, finder: FaceFinder, context: Context) -> FoundFaces:
        (frame,) = clip
        context.progress("Finding faces", 0)
        with blamed_on(f"Face finder '{context.backends.name(FACE_FINDER)}'"):
            faces = {0: inside(finder.find_faces(frame.pixels), frame.box)}
        return FoundFaces(faces, clip, finder.sure_score)

    def as_people(
        self, finds: Mapping[int, Sequence[Sighting]], found: Found, context: Context
    ) -> list[Person]:
        (frame,) = found.clip
        return numbered(finds[frame.index], frame, found.next_number)

    def from_entry(self, entry: PlannedInput, clip: Clip, context: Context) -> Found:
        return photo_entries.from_entry(entry, clip, context.choices.planned)

    def for_plan(self, found: Found, context: Context) -> Found:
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
