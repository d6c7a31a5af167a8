"""What a run would take, and what it could do, for programs that ask before they run."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from privkit._api.protect import StrPath, as_paths
from privkit._output.paths import plan_photos, refuse_clashes
from privkit._output.receipts import is_aid
from privkit._people.choices import Choices
from privkit._plugins.registry import registry
from privkit._types.clip import Kind
from privkit._types.errors import PrivkitError, UsageError
from privkit._types.protector import Protector
from privkit._types.settings import Settings

log = logging.getLogger("privkit")


def find_inputs(
    inputs: StrPath | Sequence[StrPath], output: StrPath | None = None
) -> dict[Path, Path]:
    """Each photo and video that `protect` would take with a plan, and the name of its output."""
    output = None if output is None else os.fspath(output)
    destinations, _ = plan_photos(as_paths(inputs, output), output)
    taken = [each for each in destinations if not is_aid(each.source)]
    if not taken:
        raise UsageError("That is a preview. Give the photo itself.")
    written = [(each.output, f"the output of {each.source}") for each in taken]
    refuse_clashes([each.source for each in taken], [], written)
    return {each.source: each.output for each in taken}


def list_protectors(
    kind: Kind,
    *,
    options: Mapping[str, Mapping[str, object]] | None = None,
    preset: str | None = None,
) -> list[Protector]:
    """The installed protectors that take this kind of clip, set up for it, in running order.

    One that cannot be set up, as when it lacks a required option, is left out with a warning.
    """
    choices = Choices(Settings(options=options or {}, preset=preset))
    usable = []
    for name in registry().protectors:
        try:
            if kind in choices.protector(name).kinds:
                usable.append(choices.for_kind(kind).protector(name))
        except PrivkitError as error:
            log.warning("The protector '%s' is left out for a %s: %s", name, kind, error)
    return sorted(usable, key=lambda protector: (protector.stage, protector.name))
