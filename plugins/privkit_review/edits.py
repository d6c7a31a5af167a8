"""What the page can do to the people of one file."""

import secrets
from typing import Annotated, Literal, TypeAlias

from PIL import Image
from pydantic import BaseModel, ConfigDict, Field

from privkit import Box, Mask, PlannedPerson, UsageError, Waypoint
from privkit_review.draft import Draft, found_boxes, group_of
from privkit_review.masks import mask_of, text_of
from privkit_review.painting import painted, patch_at, stroke
from privkit_review.splitting import split

_Coordinate = Annotated[int, Field(ge=0, le=10**6)]
_Point = tuple[_Coordinate, _Coordinate]
_UNPAINTED = {"mask": None, "mask_box": None, "mask_file": None}


class _Edit(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Choose(_Edit):
    action: Literal["choose"]
    numbers: list[int]
    choice: str

    def apply(self, draft: Draft) -> None:
        for number in {each for one in self.numbers for each in group_of(one, draft.people)}:
            draft.change(number, choice=self.choice)


class Place(_Edit):
    """Adds a box, or with a number moves one."""

    action: Literal["place"]
    number: int | None = None
    box: tuple[int, int, int, int]
    seconds: tuple[float, float] | None = None
    then: list[Waypoint] = []

    def apply(self, draft: Draft) -> None:
        number = self.number or draft.next_number
        if not self.number:
            draft.people[number] = PlannedPerson(number=number, box=self.box)
        draft.change(number, box=self.box, seconds=self.seconds, then=self.then, **_UNPAINTED)


class MarkThing(_Edit):
    """Says whether a box holds something that is no person."""

    action: Literal["thing"]
    number: int
    is_thing: bool

    def apply(self, draft: Draft) -> None:
        _set_apart(self.number, draft)
        line = draft[self.number]
        # The default may be to keep people, and a thing is there to be hidden.
        choice = line.choice if line.choice and draft.is_hidden(line) else "redact" * self.is_thing
        draft.change(self.number, thing=self.is_thing, choice=choice)


class Drop(_Edit):
    """Deletes a box that was added, or marks a false find."""

    action: Literal["drop"]
    number: int

    def apply(self, draft: Draft) -> None:
        _set_apart(self.number, draft)
        for number, line in list(draft.people.items()):
            draft.change(number, in_front_of=[n for n in line.in_front_of if n != self.number])
        del draft.people[self.number]


class Restore(_Edit):
    action: Literal["restore"]
    number: int

    def apply(self, draft: Draft) -> None:
        if not (box := found_boxes(draft.entry).get(self.number)):
            raise UsageError(f"No person {self.number} was ever found.")
        seconds = next((each.seconds for each in draft.tracks if each.number == self.number), None)
        line = PlannedPerson(number=self.number, box=box, seconds=seconds)
        draft.people.setdefault(self.number, line)


class Join(_Edit):
    """Makes this number one person with another, whose choice it gets. None undoes that."""

    action: Literal["join"]
    number: int
    other: int | None

    def apply(self, draft: Draft) -> None:
        _set_apart(self.number, draft)
        if self.other:
            other = draft[self.other]
            draft.change(self.number, same_as=self.other, choice=other.choice, seed=other.seed)


class PutInFront(_Edit):
    action: Literal["front"]
    number: int
    of: list[int]

    def apply(self, draft: Draft) -> None:
        for other in self.of:
            draft.change(
                other, in_front_of=[n for n in draft[other].in_front_of if n != self.number]
            )
        draft.change(self.number, in_front_of=sorted({*self.of}))


class Split(_Edit):
    action: Literal["split"]
    number: int
    frame: int

    def apply(self, draft: Draft) -> None:
        line, new = draft[self.number], draft.next_number
        draft.tracks = split(draft.tracks, self.number, self.frame, new, draft.reel().times())
        # Nobody is kept unless that was chosen for them.
        choice = line.choice if draft.is_hidden(line) else ""
        draft.people[new] = PlannedPerson(number=new, box=line.box, choice=choice)
        for track in (each for each in draft.tracks if each.number in (self.number, new)):
            draft.change(track.number, box=track.box, seconds=track.seconds)


class DrawAnotherLook(_Edit):
    action: Literal["look"]
    number: int

    def apply(self, draft: Draft) -> None:
        seed = secrets.randbelow(10**12)
        for number in group_of(self.number, draft.people):
            draft.change(number, seed=seed)


class Paint(_Edit):
    """A stroke of the brush or, without a radius, a click on a patch."""

    action: Literal["paint"]
    number: int
    adds: bool
    points: list[_Point] = Field(min_length=1)
    radius: int | None = Field(default=None, ge=1, le=4000)

    def apply(self, draft: Draft) -> None:
        line, entry = draft[self.number], draft.entry
        if entry.frames is not None:
            raise UsageError("Outlines can be painted in photos only.")
        # Paint outranks a neighbour's claim, so a kept person does not start with the doubtful rim.
        mask = mask_of(line, entry, with_doubts=draft.is_hidden(line))
        new = painted(mask, self._change(draft, mask), adds=self.adds)
        text = text_of(Image.fromarray(new.pixels))
        draft.change(self.number, mask=text, mask_box=tuple(new.box), mask_file=None)

    def _change(self, draft: Draft, mask: Mask) -> Mask:
        bounds = Box(0, 0, *draft.entry.size)
        if self.radius:
            return stroke(self.points, self.radius, bounds)
        return patch_at(self.points[0], draft.reel().picture(0), bounds, mask.box)


Edit: TypeAlias = Annotated[
    Choose
    | Place
    | MarkThing
    | Drop
    | Restore
    | Join
    | PutInFront
    | Split
    | DrawAnotherLook
    | Paint,
    Field(discriminator="action"),
]


def _set_apart(number: int, draft: Draft) -> None:
    """The other numbers of that person stay together."""
    draft.change(number)
    rest = sorted(group_of(number, draft.people) - {number})
    for each in (number, *rest):
        draft.change(each, same_as=rest[0] if each in rest[1:] else None)
