"""Words that the terminal and the report's page share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from privkit._types.report import CheckRecord, PersonRecord, Result

UNFOUND = "Anyone who was never found is not hidden, so look at the result before you publish it."

_ORIGINS = {"sweep": ["Found by the second search."], "plan": ["This box was added in the plan."]}


def printable(text: str) -> str:
    """File names can hold escape sequences and undecodable bytes, which must stay text."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def number(value: float, beside: float | None = None) -> str:
    """With as many decimals as it takes to tell it from the number `beside` it."""
    if float(value).is_integer():
        return f"{value:z.0f}"
    for decimals in range(3, 10):
        if beside in (None, value) or round(value, decimals) != round(beside or 0, decimals):
            return f"{value:z.{decimals}f}"
    return repr(value)


def measured(check: CheckRecord) -> str:
    if not check.frames_searched:
        return check.what
    return "{}, in {} of {} frames".format(check.what, *check.frames_searched)


def said_once(caveats: Iterable[str]) -> list[str]:
    """A method's caveat for videos often holds its caveat for photos."""
    distinct = list(dict.fromkeys(caveats))
    return [text for text in distinct if sum(text in other for other in distinct) == 1]


def status_words(status: str) -> str:
    return "saved" if status == "published" else status.replace("-", " ")


def outcome(check: CheckRecord) -> str:
    return "pass" if check.passed else "FAIL" if check.required else "warn"


def cause(result: Result) -> str:
    """Without the people and times, by which every withheld input would be a cause of its own."""
    failed = sorted({each.check for each in result.checks if each.required and not each.passed})
    return f"Failed the check {', '.join(map(repr, failed))}." if failed else result.verdict


def title(person: PersonRecord) -> str:
    noun = "thing" if person.is_thing else "face" if person.found_by == "face-search" else "person"
    return f"{noun} {person.number}"


def remarks(person: PersonRecord) -> str:
    return " ".join(_ORIGINS.get(person.found_by, []) + person.notes)


def is_searched(result: Result) -> bool:
    """False for silhouettes, which show one walker and are not searched."""
    return result.kind != "silhouettes"
