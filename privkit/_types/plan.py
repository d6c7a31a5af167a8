"""A plan: who is in each input and what each chose, as a JSON file that people edit by hand."""

from __future__ import annotations

from collections import Counter
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, FailFast, Field, ValidationError, model_validator

from privkit._types.errors import UsageError
from privkit._types.geometry import Box
from privkit._types.plan_text import lay_out, read_json
from privkit._types.settings import DEFAULT_CHOICE, SEED_LIMIT

FORMAT = "privkit-plan"
# A plan is written in the oldest version that holds it, so that older releases read it.
VERSIONS = (1, 2, 3)
_NEW_IN_3 = ("same_as", "in_front_of", "then", "mask", "mask_box", "mask_file", "seed", "thing")

_HELP = [
    "Edit 'others' and the lines under 'people'. Leave 'found' as it is.",
    "A choice is keep, or a protector such as remove, redact or cloak. An empty one is 'others'.",
    "Delete the line of a false find: that place then stays as it is, and is not hidden.",
    "Add a line with a box for someone who was missed.",
    "A box is left, top, right and bottom, in the pixels that the preview's rulers show.",
]
_VIDEO_HELP = [
    "In a video, leave 'tracks' as it is too, and the box and seconds of whoever was found.",
    "A box that you add stays in one place, from the first of its seconds to the second.",
]

_SMALLEST_BOX = 2
_Number = Annotated[int, Field(ge=1, le=10**6)]
_Edge = Annotated[int, Field(gt=-(2**31), lt=2**31)]
_Corners = tuple[_Edge, _Edge, _Edge, _Edge]


class _Part(BaseModel):
    # Lists fail fast, or a small file could cost gigabytes in a list of its faults.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Waypoint(_Part):
    at: Annotated[float, Field(ge=0)]
    """In seconds."""
    box: tuple[float, float, float, float]


class PlannedPerson(_Part):
    number: _Number | None = None
    """Someone added without one gets the next that is free."""
    choice: str = ""
    box: tuple[float, float, float, float]
    outline: bool = False
    """For a box that was added or changed: hide the person in it, not all of it."""
    seconds: tuple[float, float] | None = None
    """In a video, from when to when. None for all of it."""
    same_as: _Number | None = None
    """Another number of the same person."""
    in_front_of: Annotated[list[_Number], FailFast()] = []
    """Where they overlap one of these people, the pixels are this person's."""
    then: Annotated[list[Waypoint], FailFast()] = []
    """For a box added to a video: where the person is later on. privkit follows them there."""
    mask: str | None = None
    """Their outline as the user painted it: a one-bit PNG in base64, the size of `mask_box`."""
    mask_box: _Corners | None = None
    """None for the same as `box`."""
    mask_file: str | None = None
    """A picture from which `mask` and `mask_box` are read whenever the plan is opened."""
    seed: Annotated[int, Field(ge=0, lt=SEED_LIMIT)] | None = None
    """Chooses their new look. The same seed gives the same look in every file."""
    thing: bool = False
    """For a box around what is no person, such as a badge. An empty choice then covers it."""


class Find(_Part):
    """What the finder saw. It stays when a person's line goes, which marks a false find."""

    number: _Number
    box: _Corners
    score: float
    carried: Annotated[list[_Corners], FailFast()] = []
    mask_box: _Corners
    mask: str
    """A PNG of one bit, in base64, with the size of `mask_box`."""


class Track(_Part):
    """What `Find` is for a photo."""

    number: _Number
    box: _Corners
    seconds: tuple[float, float]
    score: float
    might_be: Annotated[list[_Number], FailFast()] = []
    """Earlier tracks that this one may continue. Whatever hides them hides this one too."""
    probably: Annotated[list[_Number], FailFast()] = []
    """Those of them that it very likely does continue."""
    path: list[
        tuple[
            int, Annotated[int, Field(ge=0, le=2)], Annotated[list[_Corners], Field(min_length=1)]
        ]
    ] = Field(min_length=1, fail_fast=True)
    """A frame; found, followed or assumed; and the boxes of the person and of what they carry."""


class PlannedInput(_Part):
    file: str
    sha256: str
    size: tuple[int, int]
    people: Annotated[list[PlannedPerson], FailFast()]
    found: Annotated[list[Find], FailFast()] = []
    frames: int | None = None
    """None for a photo."""
    key_frames: Annotated[list[int], FailFast()] = []
    tracks: Annotated[list[Track], FailFast()] = []
    further_pages: Annotated[list[PlannedInput], FailFast()] = []
    """For a TIFF of several pages, of which this entry is the first. Each has its own numbers."""

    @property
    def pages(self) -> list[PlannedInput]:
        return [self, *self.further_pages]

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        numbers = Counter(person.number for person in self.people if person.number)
        for number in (number for number, count in numbers.items() if count > 1):
            raise ValueError(f"two people have the number {number}; leave it out of a new line")
        drawn = [each.box for each in self.people]
        drawn += [place.box for person in self.people for place in person.then]
        boxes = drawn + [person.mask_box for person in self.people if person.mask_box]
        boxes += [box for find in self.found for box in (find.box, find.mask_box, *find.carried)]
        boxes += [box for track in self.tracks for *_, places in track.path for box in places]
        width, height = self.size
        for left, top, right, bottom in boxes:
            if not (0 <= left < right <= width and 0 <= top < bottom <= height):
                raise ValueError(
                    f"the box [{left:g}, {top:g}, {right:g}, {bottom:g}] is empty or not inside "
                    f"the picture. A box is [left, top, right, bottom], with 0 <= left < right <= "
                    f"{width} and 0 <= top < bottom <= {height}"
                )
        found = {find.box for find in self._finds}
        for box in (each for each in drawn if each not in found):
            if min(box[2] - box[0], box[3] - box[1]) < _SMALLEST_BOX:
                raise ValueError(
                    f"the box {list(box)} is under {_SMALLEST_BOX} pixels across. "
                    "Boxes are in pixels, not in fractions of the picture"
                )
        return self

    @model_validator(mode="after")
    def _fits_the_frames(self) -> Self:
        indices = [*self.key_frames, *(row[0] for track in self.tracks for row in track.path)]
        if not all(0 <= index < (self.frames or 0) for index in indices):
            raise ValueError("a track or key frame lies outside the video. Make a new plan")
        tracks = {track.number: track for track in self.tracks}
        for person in self.people:
            if person.seconds and self.frames is None:
                raise ValueError("a photo has no seconds")
            if person.seconds and not 0 <= person.seconds[0] <= person.seconds[1]:
                raise ValueError(f"the seconds {list(person.seconds)} are not [from, to]")
            track = tracks.get(person.number or 0)
            times = [person.seconds[0] if person.seconds else 0, *(each.at for each in person.then)]
            if person.then and (self.frames is None or person.mask or person.mask_file):
                raise ValueError("'then' is for a box in a video, without a mask")
            if times != sorted(set(times)):
                raise ValueError("each time in 'then' has to be later than the one before it")
            if person.then and person.seconds and person.seconds[1] < times[-1]:
                raise ValueError(f"the seconds {list(person.seconds)} end before 'then' does")
            if track and (
                (person.box, person.seconds or track.seconds) != (track.box, track.seconds)
                or any([person.then, person.mask, person.mask_file])
            ):
                raise ValueError(
                    f"person {track.number} is followed through the video, so their box, mask "
                    "and seconds cannot change. To cover more, add a line without a number"
                )
        return self

    @model_validator(mode="after")
    def _names_its_own_people(self) -> Self:
        lines = self.numbered()
        for number, line in lines.items():
            for other in filter(None, [line.same_as, *line.in_front_of]):
                if other == number or other not in lines:
                    raise ValueError(f"person {number} names {other}, which no other line has")
                if other in line.in_front_of and number in lines[other].in_front_of:
                    raise ValueError(f"{number} and {other} cannot each be in front of the other")
        return self

    def _import_masks(self, folder: Path) -> None:
        """Reads each `mask_file` that has not been read. Its path starts from `folder`."""
        for line in (each for each in self.people if each.mask_file and not each.mask):
            from privkit._types.mask_file import import_mask

            path = folder / str(line.mask_file)
            line.mask_box, line.mask = import_mask(path, self.size, Box.around(*line.box))

    @property
    def _finds(self) -> list[Find | Track]:
        return [*self.found, *self.tracks]

    def numbered(self) -> dict[int, PlannedPerson]:
        """Everyone by number. New numbers run left to right, whatever the order of the lines."""
        people = {person.number: person for person in self.people if person.number}
        last = max([0, *people, *(find.number for find in self._finds)])
        added = sorted(
            (person for person in self.people if not person.number),
            key=lambda person: (person.box[0] + person.box[2], person.box, person.choice),
        )
        return dict(sorted(people.items())) | dict(enumerate(added, last + 1))


class Plan(_Part):
    """Who is in each input, and what each chose. Change its fields, or edit its file."""

    others: str = DEFAULT_CHOICE
    inputs: Annotated[list[PlannedInput], FailFast()] = []
    failed: dict[str, str] = {}
    """Inputs that could not be searched, each with the reason."""

    def to_json(self) -> str:
        """In ASCII, which survives whatever encoding an editor saves it in."""
        fields = self.model_dump(mode="json", exclude=None if self.failed else {"failed"})
        is_version_3 = any(each.further_pages for each in self.inputs)
        entries = [page for each in fields["inputs"] for page in (each, *each["further_pages"])]
        pages = [page for each in self.inputs for page in each.pages]
        for planned, written in zip(pages, entries, strict=True):
            if not planned.further_pages:
                del written["further_pages"]
            for person, line in zip(planned.people, written["people"], strict=True):
                line["box"] = Box.around(*person.box)
                if person.mask_file:
                    line["mask"] = line["mask_box"] = None
                for name in ("outline", "seconds", *_NEW_IN_3):
                    if line[name] is None if name == "seed" else not line[name]:
                        del line[name]
                is_version_3 |= not line.keys().isdisjoint(_NEW_IN_3)
            for track in written["tracks"]:
                is_version_3 |= bool(track["probably"])
                if not track["probably"]:
                    del track["probably"]
            for name in ("found",) if planned.frames else ("frames", "key_frames", "tracks"):
                del written[name]
        has_video = any(each.frames for each in self.inputs)
        head = {
            "version": 3 if is_version_3 else 1 + has_video,
            "help": _HELP + _VIDEO_HELP * has_video,
        }
        return lay_out({"format": FORMAT, **head, **fields}) + "\n"

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Plan:
        document = read_json(Path(path))
        if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
            raise UsageError(f"{path} is not a plan. 'privkit people --plan' writes one.")
        if (version := document.pop("version", None)) not in VERSIONS:
            raise UsageError(
                f"{path}: plan version {version!r} is not known to this privkit, which reads "
                f"up to version {VERSIONS[-1]}. Upgrade privkit."
            )
        document.pop("help", None)
        return checked_plan(document, str(path), Path(path).parent)


_LISTS: dict[str, type[_Part]] = {
    "inputs": PlannedInput,
    "further_pages": PlannedInput,
    "people": PlannedPerson,
    "found": Find,
    "tracks": Track,
    "then": Waypoint,
}


def checked_plan(document: dict[str, Any], name: str, folder: Path) -> Plan:
    """`folder` is where the paths of masks start from."""
    try:
        plan = Plan.model_validate(document)
    except ValidationError as error:
        problems = error.errors()
        # A misspelt name also shows as a missing one, which is the less helpful half.
        problem = next(
            (each for each in problems if each["type"] == "extra_forbidden"), problems[0]
        )
        steps = [f"entry {step + 1}" if isinstance(step, int) else step for step in problem["loc"]]
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            part = next((_LISTS[step] for step in steps[-2::-1] if step in _LISTS), Plan)
            message = f"unknown name. Known: {', '.join(part.model_fields)}"
        elif "seconds" in steps:
            steps = steps[: steps.index("seconds") + 1]
            message = "seconds are two numbers, as in [1.5, 64], and not minutes and seconds"
        elif "box" in steps:
            steps = steps[: steps.index("box") + 1]
            message = "a box is four numbers, as in [left, top, right, bottom]"
        raise UsageError(f"{name}, at {' > '.join(steps)}: {message}.") from error
    for entry in (page for each in plan.inputs for page in each.pages):
        entry._import_masks(folder)
    return plan
