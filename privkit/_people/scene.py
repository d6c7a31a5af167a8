"""What finding and assigning give. Both are values: a step that adds something makes a new one."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

from privkit._people.choices import Choice
from privkit._tracking.packed import packed
from privkit._types.clip import Clip
from privkit._types.geometry import Box, Mask
from privkit._types.person import Person


class FoundBy(StrEnum):
    """As the report spells it."""

    SEARCH = "search"
    FACE_SEARCH = "face-search"
    SECOND_SEARCH = "sweep"
    PLAN = "plan"


@dataclass(frozen=True, kw_only=True)
class Found:
    """Everyone in a clip, by number."""

    clip: Clip
    people: Mapping[int, Person] = field(default_factory=dict)
    found_by: Mapping[int, FoundBy] = field(default_factory=dict)
    lone_faces: Set[int] = frozenset()
    """Those of whom only a face was found, in a search for bodies."""
    doubtful_faces: Sequence[Person] = ()
    """They get a number only if a face method would treat them."""
    dismissed: Sequence[Person] = ()
    """Finds that the user deleted from a plan, as not being people."""
    things: Set[int] = frozenset()
    """Boxes of a plan around what is no person."""
    uncovered: Mapping[int, Box] = field(default_factory=dict)
    """Where a plan's own outline or box leaves out part of what was found of someone."""
    key_frames: Set[int] = frozenset()
    """The frames of a video that were searched."""
    might_be: Mapping[int, Set[int]] = field(default_factory=dict)
    """For each person in a video, the earlier tracks that theirs may continue."""
    likely: Mapping[int, Set[int]] = field(default_factory=dict)
    """Those of them that it probably continues, which are the ones to suggest to the user."""
    in_front: Set[tuple[int, int]] = frozenset()
    """What a plan says: pairs of someone's number and that of a person behind them."""
    exact: Mapping[int, Person] = field(default_factory=dict)
    """Some of the people again, with their likeliest outlines and not cautious ones."""
    checked: Mapping[tuple[int, int], Mask] = field(default_factory=dict)
    """By number and frame, what was recognized of a kept person where others came close."""

    @property
    def next_number(self) -> int:
        return 1 + max([0, *self.people, *(each.number for each in self.dismissed)])

    def held(self, mask: Mask) -> Mask:
        """A video's masks are packed, or they would fill the memory."""
        return packed(mask) if len(self.clip) > 1 else mask

    def numbered(self, numbers: Iterable[int]) -> list[Person]:
        return [self.people[number] for number in sorted(numbers)]

    def with_people(self, people: Sequence[Person], found_by: FoundBy) -> Self:
        return replace(
            self,
            people={**self.people, **{person.number: person for person in people}},
            found_by={**self.found_by, **{person.number: found_by for person in people}},
        )

    def restricted(self, frames: Mapping[int, Set[int]], *, exact: bool = False) -> list[Person]:
        """These people, each in only the frames given for them."""
        people = {**self.people, **self.exact} if exact else self.people
        return [
            Person(number, {at: people[number].sightings[at] for at in sorted(frames[number])})
            for number in sorted(frames)
        ]


@dataclass(frozen=True, kw_only=True)
class Scene(Found):
    """Everyone in a clip, and what is to happen to each."""

    choices: Mapping[int, Choice]
    choosable: Set[int] = frozenset()
    """Those whom the user can name by number, unlike anyone who is found later."""
    notes: Mapping[int, Sequence[str]] = field(default_factory=dict)
    notices: Sequence[str] = ()
    in_doubt: Set[int] = frozenset()
    """Those who get more hiding than was chosen, as they may be someone who asked for it."""

    @property
    def kept(self) -> list[Person]:
        return self.numbered(number for number, choice in self.choices.items() if not choice)

    @property
    def hidden(self) -> list[Person]:
        return self.numbered(number for number, choice in self.choices.items() if choice)

    def with_choice(self, number: int, choice: Choice, note: str | None = None) -> Self:
        notes = [*self.notes.get(number, ()), *filter(None, [note])]
        return replace(
            self, choices={**self.choices, number: choice}, notes={**self.notes, number: notes}
        )

    def with_notices(self, *notices: str) -> Self:
        return replace(self, notices=[*self.notices, *notices])
