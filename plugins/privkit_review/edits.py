"""What the page can do to the people of one file."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from privkit import PlannedInput, PlannedPerson, UsageError

People: TypeAlias = dict[int, PlannedPerson]


class _Edit(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Choose(_Edit):
    action: Literal["choose"]
    numbers: list[int]
    choice: str

    def apply(self, people: People, entry: PlannedInput) -> None:
        for number in self.numbers:
            people[number] = _person(people, number).model_copy(update={"choice": self.choice})


class Place(_Edit):
    """Adds a box, or with a number moves one."""

    action: Literal["place"]
    number: int | None = None
    box: tuple[int, int, int, int]
    seconds: tuple[float, float] | None = None

    def apply(self, people: People, entry: PlannedInput) -> None:
        if self.number is None:
            number = max([0, *people, *found_boxes(entry)]) + 1
            people[number] = PlannedPerson(number=number, box=self.box, seconds=self.seconds)
        else:
            place = {"box": self.box, "seconds": self.seconds}
            people[self.number] = _person(people, self.number).model_copy(update=place)


class Drop(_Edit):
    """Deletes a box that was added, or marks a false find."""

    action: Literal["drop"]
    number: int

    def apply(self, people: People, entry: PlannedInput) -> None:
        _person(people, self.number)
        del people[self.number]


class Restore(_Edit):
    action: Literal["restore"]
    number: int

    def apply(self, people: People, entry: PlannedInput) -> None:
        if not (box := found_boxes(entry).get(self.number)):
            raise UsageError(f"No person {self.number} was ever found.")
        seconds = next((each.seconds for each in entry.tracks if each.number == self.number), None)
        people.setdefault(self.number, PlannedPerson(number=self.number, box=box, seconds=seconds))


Edit: TypeAlias = Annotated[Choose | Place | Drop | Restore, Field(discriminator="action")]


def edited(entry: PlannedInput, edit: Edit) -> PlannedInput:
    people = entry.numbered()
    edit.apply(people, entry)
    # Written out, so that a new box does not renumber those that were added in an editor.
    lines = [each.model_copy(update={"number": number}) for number, each in sorted(people.items())]
    try:
        return PlannedInput.model_validate({**dict(entry), "people": lines})
    except ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise UsageError(f"{problem[0].upper()}{problem[1:]}.") from error


def found_boxes(entry: PlannedInput) -> dict[int, tuple[int, int, int, int]]:
    boxes = {find.number: find.box for find in entry.found}
    return boxes | {track.number: track.box for track in entry.tracks}


def _person(people: People, number: int) -> PlannedPerson:
    if number not in people:
        raise UsageError(f"There is no person {number}.")
    return people[number]
