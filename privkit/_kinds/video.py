"""A video: many frames, through which each person is followed."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from PIL import Image

from privkit._audit import sampling
from privkit._media.previews.strips import strips_page
from privkit._people.choices import Choice
from privkit._people.context import Context
from privkit._people.doubts import pass_on_hiding
from privkit._people.following import follow_bodies, follow_faces, follow_strays
from privkit._people.found_faces import FoundFaces, TrackedFaces
from privkit._people.kind_handler import Frames, KindHandler, Searches
from privkit._people.outline import outlined_exactly
from privkit._people.scene import Found, Scene
from privkit._plans import video_entries
from privkit._types.backend import Role
from privkit._types.clip import Clip
from privkit._types.person import Person, Sighting, finds_of
from privkit._types.plan import PlannedInput
from privkit._types.roles import (
    FACE_FINDER,
    SECOND_FINDER,
    VIDEO_FINDER,
    VIDEO_SEGMENTER,
    FaceFinder,
    PersonSegmenter,
)


class VideoHandler(KindHandler):
    # One person can have many tracks.
    counted = ("track", "tracks")
    counted_faces = ("face track", "face tracks")
    body_finder = VIDEO_FINDER

    def find_bodies(self, clip: Clip, context: Context) -> Found:
        return follow_bodies(clip, context.backends, context.choices.look_every, context.progress)

    def face_finder(self, context: Context) -> FaceFinder | None:
        """The search for bodies takes in the faces outside them, which is enough to hide all."""
        choices, backends = context.choices, context.backends
        if choices.needs_face_finder:
            return backends.get(FACE_FINDER)
        return backends.optional(FACE_FINDER) if () in choices.given else None

    def find_faces(self, clip: Clip, finder: FaceFinder, context: Context) -> FoundFaces:
        every = context.choices.look_every
        tracks = follow_faces(clip, finder, every, context.progress)
        return TrackedFaces(tracks, finder.sure_score)

    def as_people(
        self, finds: Mapping[int, Sequence[Sighting]], found: Found, context: Context
    ) -> list[Person]:
        return follow_strays(found.clip, finds, found.next_number, context.progress)

    def segmenter(self, context: Context) -> PersonSegmenter | None:
        return context.backends.optional(VIDEO_SEGMENTER)

    def outlined_exactly(self, scene: Scene, numbers: Set[int], context: Context) -> Scene:
        return outlined_exactly(scene, numbers, context)

    def check_crossings(self, scene: Scene, context: Context) -> Scene:
        from privkit._people.crossings import check_crossings

        return check_crossings(scene, context.progress)

    def from_entry(self, entry: PlannedInput, clip: Clip, context: Context) -> Found:
        return video_entries.from_entry(entry, clip, context.choices.planned)

    def to_entry(self, blank: PlannedInput, found: Found) -> PlannedInput:
        return video_entries.to_entry(blank, found)

    def preview(self, found: Found) -> Image.Image:
        return strips_page(found.clip, [*found.people.values()])

    def settle_doubts(self, scene: Scene, named: Set[int], context: Context) -> Scene:
        return pass_on_hiding(scene, context.choices, named)

    def choices_near(self, missed: Person, scene: Scene) -> list[Choice]:
        return [
            scene.choices[person.number]
            for person in scene.hidden
            for index, seen in finds_of(missed).items()
            if (own := person.sightings.get(index))
            and seen.box.grown(seen.box.width // 2).intersection(own.box).area
        ]

    def second_searches(
        self, scene: Scene, output: Clip, context: Context, *, is_ours: bool
    ) -> Searches:
        """Anyone hidden may slip out from under their cover, so every choice counts."""
        choices = context.choices
        treated = [choices.others, *scene.choices.values()]
        roles: list[Role[Any]] = [VIDEO_FINDER] if choices.need_bodies(treated) else []
        face_finder = context.judges.optional(FACE_FINDER) if roles else None
        if face_finder or choices.need_faces(treated):
            roles.append(FACE_FINDER)
        frames = sampling.swept_frames(scene, context)
        if roles and not is_ours:
            frames |= sampling.unchanged_guesses(scene, output)
        searches = dict.fromkeys(roles, frames)
        name = context.judges.name
        if VIDEO_FINDER in roles and name(SECOND_FINDER) != name(VIDEO_FINDER):
            searches[SECOND_FINDER] = sampling.second_opinion_frames(output)
        return searches

    def hidden_with_any_face(self, scene: Scene, context: Context) -> list[Person]:
        need_faces = context.choices.need_faces
        return [each for each in scene.hidden if not need_faces([scene.choices[each.number]])]

    def sample(self, scene: Scene, people: Iterable[Person], context: Context) -> Frames | None:
        return sampling.sample(scene, people, context)

    def seconds(self, clip: Clip, first: int, last: int) -> list[float]:
        return [round(clip.times[at], 3) for at in (first, last)]
