"""The account of a run, and its JSON form. It holds no pixels, embeddings or seeds."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from privkit._types.errors import PrivkitError, describe
from privkit._types.json_text import fields_of, pieces

FORMAT = "privkit-report"
VERSION = 1

KEPT_BODY, KEPT_FACE = "kept-body", "kept-face"
_PEOPLE_NAMED = 8


class Status(StrEnum):
    PUBLISHED = "published"
    FAILED = "failed"
    REFUSED = "refused"
    WITHHELD = "withheld"
    NOBODY_FOUND = "nobody-found"
    PASSED = "passed"
    """With `NOT_PASSED`, for an audit of a file that is already there."""
    NOT_PASSED = "not-passed"


_EXIT_CODES = {
    Status.PUBLISHED: 0,
    Status.FAILED: 1,
    Status.REFUSED: 2,
    Status.WITHHELD: 3,
    Status.NOBODY_FOUND: 4,
    Status.PASSED: 0,
    Status.NOT_PASSED: 3,
}


@dataclass(kw_only=True)
class Spot:
    """Where someone is in the picture, and in a video when."""

    person: int
    box: list[int]
    seconds: float | None = None


@dataclass(kw_only=True)
class Concern:
    """A way in which a saved file is not what was chosen. Whoever signs it off should look."""

    kind: str
    """kept-covered, other-method, dismissed, uncovered, or a protector's own warning."""
    what: str
    spots: list[Spot] = field(default_factory=list)

    @property
    def text(self) -> str:
        numbers = [str(spot.person) for spot in self.spots]
        if len(numbers) < 2:
            return " ".join([*(f"Person {number}" for number in numbers), self.what])
        if numbers[_PEOPLE_NAMED + 1 :]:
            numbers[_PEOPLE_NAMED:] = [f"{len(numbers) - _PEOPLE_NAMED} more"]
        return f"People {', '.join(numbers[:-1])} and {numbers[-1]} {self.what}"


@dataclass(kw_only=True)
class PersonRecord:
    number: int
    choice: str
    treated_by: list[str]
    found_by: str
    score: float
    box: list[int]
    first_frame: int
    last_frame: int
    notes: list[str]
    seconds: list[float] | None = None
    """In a video, the times of those two frames."""
    is_thing: bool = False
    """True for a box around something that is no person, such as a badge."""
    route: list[Spot] | None = None
    """For someone whom the second search found in a video, some of their places."""


@dataclass(kw_only=True)
class CheckRecord:
    check: str
    what: str
    person: int | None
    required: bool
    passed: bool
    value: float
    limit: float
    before: float | None
    backend: str | None
    backend_took_part: bool | None
    failed_at: list[list[float]] = field(default_factory=list)
    """In a video, the first and last second of each stretch of frames that failed."""
    frames_searched: list[int] | None = None
    """For a second search of a video: how many frames it looked at, and how many there are."""
    meaning: str = ""
    """What the measurement tells, in a plain sentence."""

    def __post_init__(self) -> None:
        # A large folder has the same few texts many thousands of times.
        self.check, self.what, self.meaning = map(sys.intern, (self.check, self.what, self.meaning))


@dataclass(kw_only=True)
class ModelRecord:
    name: str
    licence: str
    published_weights: bool | None
    """Whether its files match the published hashes. None if no hash is known."""


@dataclass(kw_only=True)
class BackendRecord:
    name: str
    made_output: bool
    audited: bool
    models: list[ModelRecord]


@dataclass(kw_only=True)
class Result:
    """What happened to one input."""

    status: Status
    verdict: str
    input: str | None = None
    output: str | None = None
    failed_output: str | None = None
    audited: bool = False
    people: list[PersonRecord] = field(default_factory=list)
    checks: list[CheckRecord] = field(default_factory=list)
    options: dict[str, dict[str, Any]] = field(default_factory=dict)
    backends: list[BackendRecord] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    resumed: bool = False
    """True if an earlier run came to this result, and nothing has changed since."""
    concerns: list[Concern] = field(default_factory=list)
    kind: str | None = None
    """photo, video or silhouettes."""
    size: list[int] | None = None
    """The picture's width and height."""
    error: str | None = None
    """The part of the verdict that is a library's or a plugin's own error, if any is."""

    @property
    def colour(self) -> Literal["green", "amber", "red"]:
        """Green only if everyone got what was chosen, and every check ran and passed."""
        if self.exit_code:
            return "amber" if self.status == Status.NOBODY_FOUND else "red"
        has_passed = self.audited and all(check.passed for check in self.checks)
        return "green" if has_passed and not self.concerns else "amber"

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.status]

    @property
    def kept_but_covered(self) -> list[CheckRecord]:
        """The checks that found a kept person's face, or over a tenth of their body, hidden."""
        return [c for c in self.checks if c.check in (KEPT_BODY, KEPT_FACE) and not c.passed]


@dataclass(kw_only=True)
class Report:
    """What happened to every input of a run."""

    privkit_version: str
    results: list[Result]
    skipped: dict[str, str] = field(default_factory=dict)
    """Files that were not taken as inputs, each with the reason. They are never copied."""
    unaccounted: list[str] = field(default_factory=list)
    """Files in the output folder that are no output of these inputs."""

    @property
    def exit_code(self) -> int:
        """The lowest code above 0 that any input met, or 0."""
        return min((result.exit_code for result in self.results if result.exit_code), default=0)

    def to_json(self) -> str:
        return "".join(json_pieces(self))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Report:
        try:
            document = json.loads(Path(path).read_bytes())
            if not isinstance(document, dict) or document.get("format") != FORMAT:
                raise PrivkitError(f"{path}: not a privkit report.")
            if document.get("version") != VERSION:
                raise PrivkitError(
                    f"{path}: report version {document.get('version')} is not known to this "
                    f"privkit, which reads version {VERSION}. Upgrade privkit."
                )
            return TypeAdapter(cls).validate_python(document)
        except (OSError, ValueError) as error:
            raise PrivkitError(f"{path}: cannot read the report ({describe(error)}).") from error


def json_pieces(report: Report) -> Iterator[str]:
    """With a line for each person and each check."""
    yield from pieces({"format": FORMAT, "version": VERSION, **fields_of(report)}, levels=4)
    yield "\n"
