"""A plan: who is in each input and what each chose, as a JSON file that people edit by hand."""

from __future__ import annotations

import json
import re
from collections import Counter
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from privkit._types.errors import PrivkitError, UsageError, describe
from privkit._types.geometry import Box
from privkit._types.settings import DEFAULT_CHOICE

FORMAT = "privkit-plan"
# A plan without a video is written as version 1, which older releases read.
VERSIONS = (1, 2)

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
# Deleting a list's last line leaves one. Strings are matched so that their commas stay.
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(\s*+[\]}])')

_SMALLEST_BOX = 2
_Number = Annotated[int, Field(ge=1, le=10**6)]
_Edge = Annotated[int, Field(gt=-(2**31), lt=2**31)]
_Corners = tuple[_Edge, _Edge, _Edge, _Edge]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class PlannedPerson(_Part):
    number: _Number | None = None
    """Someone added without one gets the next that is free."""
    choice: str = ""
    box: tuple[float, float, float, float]
    outline: bool = False
    """For a box that was added or changed: hide the person in it, not all of it."""
    seconds: tuple[float, float] | None = None
    """In a video, from when to when. None for all of it."""


class Find(_Part):
    """What the finder saw. It stays when a person's line goes, which marks a false find."""

    number: _Number
    box: _Corners
    score: float
    carried: list[_Corners] = []
    mask_box: _Corners
    mask: str
    """A PNG of one bit, in base64, with the size of `mask_box`."""


class Track(_Part):
    """What `Find` is for a photo."""

    number: _Number
    box: _Corners
    seconds: tuple[float, float]
    score: float
    might_be: list[_Number] = []
    """Earlier tracks that this one may continue."""
    path: list[
        tuple[
            int, Annotated[int, Field(ge=0, le=2)], Annotated[list[_Corners], Field(min_length=1)]
        ]
    ] = Field(min_length=1)
    """A frame; found, followed or assumed; and the boxes of the person and of what they carry."""


class PlannedInput(_Part):
    file: str
    sha256: str
    size: tuple[int, int]
    people: list[PlannedPerson]
    found: list[Find] = []
    frames: int | None = None
    """None for a photo."""
    key_frames: list[int] = []
    tracks: list[Track] = []

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        numbers = Counter(person.number for person in self.people if person.number)
        for number in (number for number, count in numbers.items() if count > 1):
            raise ValueError(f"two people have the number {number}; leave it out of a new line")
        boxes = [person.box for person in self.people]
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
        for box in (person.box for person in self.people if person.box not in found):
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
            if track and (person.box, person.seconds or track.seconds) != (
                track.box,
                track.seconds,
            ):
                raise ValueError(
                    f"person {track.number} is followed through the video, so their box and "
                    "seconds cannot change. To cover more, add a line without a number"
                )
        return self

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
    inputs: list[PlannedInput] = []
    failed: dict[str, str] = {}
    """Inputs that could not be searched, each with the reason."""

    def to_json(self) -> str:
        """In ASCII, which survives whatever encoding an editor saves it in."""
        fields = self.model_dump(mode="json", exclude=None if self.failed else {"failed"})
        for planned, written in zip(self.inputs, fields["inputs"], strict=True):
            for person, line in zip(planned.people, written["people"], strict=True):
                line["box"] = Box.around(*person.box)
                if not person.outline:
                    del line["outline"]
                if not person.seconds:
                    del line["seconds"]
            for name in ("found",) if planned.frames else ("frames", "key_frames", "tracks"):
                del written[name]
        has_video = any(each.frames for each in self.inputs)
        head = {"version": VERSIONS[has_video], "help": _HELP + _VIDEO_HELP * has_video}
        return _lay_out({"format": FORMAT, **head, **fields}) + "\n"

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Plan:
        document = _read_json(Path(path))
        if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
            raise UsageError(f"{path} is not a plan. 'privkit people --plan' writes one.")
        if (version := document.pop("version", None)) not in VERSIONS:
            raise UsageError(
                f"{path}: plan version {version!r} is not known to this privkit, which reads "
                f"up to version {VERSIONS[-1]}. Upgrade privkit."
            )
        document.pop("help", None)
        return checked_plan(document, str(path))


_LISTS: dict[str, type[_Part]] = {
    "inputs": PlannedInput,
    "people": PlannedPerson,
    "found": Find,
    "tracks": Track,
}


def checked_plan(document: dict[str, Any], name: str) -> Plan:
    try:
        return Plan.model_validate(document)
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


def _read_json(path: Path) -> object:
    try:
        data = path.read_bytes()
        text = _TRAILING_COMMA.sub(r"\1\2", data.decode(json.detect_encoding(data)))
        return json.loads(text, object_pairs_hook=_without_repeats)
    except OSError as error:
        raise PrivkitError(f"Cannot read the plan {path}: {describe(error)}.") from error
    except json.JSONDecodeError as error:
        raise UsageError(
            f"{path}, line {error.lineno}: not valid JSON at {text[error.pos :][:20]!r} "
            f"({error.msg}). Lines need a comma between them, and text needs straight quotes."
        ) from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not a plan in UTF-8 or UTF-16 text.") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} cannot be a plan: {error}.") from error


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Letting the last one win could turn someone's choice into `keep`."""
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"'{name}' is given twice in one entry")
    return dict(pairs)


def _lay_out(value: Any, indent: str = "") -> str:
    """Indented JSON with each person on one line, so that a person is easy to delete or copy."""
    inner = indent + "  "
    if isinstance(value, dict) and value and "box" not in value:
        lines = [f"{json.dumps(key)}: {_lay_out(each, inner)}" for key, each in value.items()]
        start, end = "{}"
    elif isinstance(value, list) and value and not isinstance(value[0], int):
        lines = [_lay_out(each, inner) for each in value]
        start, end = "[]"
    else:
        return json.dumps(value)
    return f"{start}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{end}"
