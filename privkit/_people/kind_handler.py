"""All that differs between a photo, a video and silhouettes. `privkit._kinds` has the three."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import TYPE_CHECKING, Any, TypeVar

from privkit._people.choices import Choice, Choices
from privkit._people.found_faces import FoundFaces
from privkit._people.scene import Found, Scene
from privkit._types.backend import Role
from privkit._types.clip import Clip
from privkit._types.person import Person, Sighting
from privkit._types.plan import PlannedInput
from privkit._types.roles import FACE_FINDER, PERSON_SEGMENTER, FaceFinder, PersonSegmenter

if TYPE_CHECKING:
    from PIL import Image

    from privkit._people.context import Context

F = TypeVar("F", bound=Found)
Frames = Set[int]
Searches = Mapping[Role[Any], Frames]
"""By the role of a finder of people or of faces, the frames that it searches."""


class KindHandler(ABC):
    """What is not abstract suits a clip of one frame."""

    counted: tuple[str, str] = ("person", "people")
    """What one number stands for, and several."""
    counted_faces: tuple[str, str] = ("face", "faces")
    """The same where only faces were searched for."""
    has_metadata = True
    """Whether its files can hold anything besides pixels."""
    body_finder: Role[Any] | None = None

    # Finding

    def finders(self, choices: Choices) -> list[Role[Any]]:
        """The roles without which the search cannot begin."""
        bodies = [self.body_finder] if self.body_finder and choices.searches_bodies else []
        return bodies + [FACE_FINDER] * bool(self.body_finder and choices.needs_face_finder)

    @abstractmethod
    def find_bodies(self, clip: Clip, context: Context) -> Found: ...

    @abstractmethod
    def face_finder(self, context: Context) -> FaceFinder | None:
        """None where faces are not worth a search of their own."""

    @abstractmethod
    def find_faces(self, clip: Clip, finder: FaceFinder, context: Context) -> FoundFaces: ...

    @abstractmethod
    def as_people(
        self, finds: Mapping[int, Sequence[Sighting]], found: Found, context: Context
    ) -> list[Person]:
        """Further people, from the finds in each frame that was searched again."""

    def numbers_need_outlines(self, found: Found, faces: FoundFaces) -> bool:
        """Whether some face would get another number than in `privkit people` without them."""
        return False

    # Outlining

    def segmenter(self, context: Context) -> PersonSegmenter | None:
        """None where boxes have to stand in for outlines."""
        return context.backends.get(PERSON_SEGMENTER)

    def outlined_exactly(self, scene: Scene, numbers: Set[int], context: Context) -> Scene:
        """For a protector that needs exact masks of these people."""
        return scene

    def check_crossings(self, scene: Scene, context: Context) -> Scene:
        """With what other frames tell about a kept person's outline."""
        return scene

    # Plans

    @abstractmethod
    def from_entry(self, entry: PlannedInput, clip: Clip, context: Context) -> Found: ...

    @abstractmethod
    def to_entry(self, blank: PlannedInput, found: Found) -> PlannedInput: ...

    @abstractmethod
    def preview(self, found: Found) -> Image.Image:
        """A picture of who has which number."""

    def with_lasting_masks(self, found: F, context: Context) -> F:
        """With the masks that go into a plan, or into a person who is joined from parts."""
        return found

    # Assigning

    def settle_doubts(self, scene: Scene, named: Set[int], context: Context) -> Scene:
        """Where two numbers may be one person. `named` are those whom the user chose for."""
        return scene

    def choices_near(self, missed: Person, scene: Scene) -> list[Choice]:
        """Those of the hidden people whom someone found late may really be."""
        return []

    # Auditing

    @abstractmethod
    def second_searches(
        self, scene: Scene, output: Clip, context: Context, *, is_ours: bool
    ) -> Searches: ...

    def hidden_with_any_face(self, scene: Scene, context: Context) -> list[Person]:
        """Those whose faces were not looked for, so that any face on them counts as theirs."""
        return []

    def sample(self, scene: Scene, people: Iterable[Person], context: Context) -> Frames | None:
        """The frames for checks that are too slow for all of them. None for all."""
        return None

    def seconds(self, clip: Clip, first: int, last: int) -> list[float] | None:
        """When two frames show, if the clip has a clock."""
        return None
