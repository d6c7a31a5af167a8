"""One file's entry of the plan while an edit changes it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from pydantic import ValidationError

from privkit import PlannedInput, PlannedPerson, Track, UsageError
from privkit_review.reels import Reel


@dataclass
class Draft:
    entry: PlannedInput
    reel: Callable[[], Reel]
    is_hidden: Callable[[PlannedPerson], bool]
    latecomers: Mapping[int, PlannedPerson]
    """Those whom the last run's second search found. An edit enters them in the plan."""
    people: dict[int, PlannedPerson] = field(init=False)
    tracks: list[Track] = field(init=False)

    def __post_init__(self) -> None:
        # Written out, so that a new box does not renumber those that were added in an editor.
        lines = self.entry.numbered().items()
        self.people = {n: line.model_copy(update={"number": n}) for n, line in lines}
        self.tracks = list(self.entry.tracks)

    def __getitem__(self, number: int) -> PlannedPerson:
        if not (line := self.people.get(number) or self.latecomers.get(number)):
            raise UsageError(f"There is no person {number}.")
        return self.people.setdefault(number, line)

    def change(self, number: int, **fields: object) -> None:
        self.people[number] = self[number].model_copy(update=fields)

    @property
    def next_number(self) -> int:
        return 1 + max([0, *self.people, *found_boxes(self.entry), *self.latecomers])

    def finished(self) -> PlannedInput:
        lines = [line.model_dump(warnings=False) for _, line in sorted(self.people.items())]
        try:
            fields = {**dict(self.entry), "people": lines, "tracks": self.tracks}
            return PlannedInput.model_validate(fields)
        except ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise UsageError(f"{problem[0].upper()}{problem[1:]}.") from error


def found_boxes(entry: PlannedInput) -> dict[int, tuple[int, int, int, int]]:
    boxes = {find.number: find.box for find in entry.found}
    return boxes | {track.number: track.box for track in entry.tracks}


def group_of(number: int, people: Mapping[int, PlannedPerson]) -> set[int]:
    """All the numbers of one person."""
    links = [{own, line.same_as} for own, line in people.items() if line.same_as]
    group = {number}
    while more := {each for link in links if link & group for each in link} - group:
        group |= more
    return group
