"""Which of a plan's entries is for which file."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from privkit._media.read_clip import clips_in
from privkit._types.errors import PrivkitError, UsageError
from privkit._types.file_digest import file_digest
from privkit._types.plan import Plan, PlannedInput

_NAMES_SHOWN = 5


def match_plan(
    plan: Plan, source: str | os.PathLike[str], *, digest: str | None = None
) -> PlannedInput | None:
    """The entry that `protect` would use for a file. It goes by content, so files can be moved.

    Give `digest` if you have the file's `file_digest`. Copies of one file are told apart by name,
    and it is a `UsageError` if their choices differ and the plan does not name this one.
    """
    if digest is None:
        with suppress(OSError):
            digest = file_digest(source)
    same = [entry for entry in plan.inputs if entry.sha256.lower() == digest]
    place = os.path.realpath(source)
    named = [entry for entry in same if os.path.realpath(entry.file) == place] or same
    if any(entry.numbered() != named[0].numbered() for entry in named):
        raise UsageError(
            f"The plan has different choices for copies of {source}: "
            f"{', '.join(entry.file for entry in named)}. Name the input as the plan does."
        )
    return named[0] if named else None


def match_inputs(plan: Plan, sources: Sequence[Path]) -> dict[Path, PlannedInput]:
    """Only those that cannot be read are left out. They fail in their own results."""
    matched = {}
    for source in sources:
        if entry := match_plan(plan, source):
            matched[source] = entry
        elif _is_readable(source):
            names = [entry.file for entry in plan.inputs]
            more = f" and {len(names) - _NAMES_SHOWN} more" if names[_NAMES_SHOWN:] else ""
            raise UsageError(
                f"The plan was not made for {source}, or that file has changed since. It is for "
                f"{', '.join(names[:_NAMES_SHOWN]) or 'no file'}{more}. "
                "Make a new one with 'privkit people'."
            )
    return matched


def _is_readable(path: Path) -> bool:
    try:
        next(clips_in(path))
    except PrivkitError:
        return False
    return True
