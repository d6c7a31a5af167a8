"""`list_protectors`: what a run could do, for programs that ask before they run."""

import logging
from collections.abc import Mapping

from privkit._people.choices import Choices
from privkit._plugins.registry import registry
from privkit._types.clip import Kind
from privkit._types.errors import PrivkitError
from privkit._types.protector import Protector
from privkit._types.settings import Settings

log = logging.getLogger("privkit")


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
                usable.append(choices.for_input(kind).protector(name))
        except PrivkitError as error:
            log.warning("The protector '%s' is left out for a %s: %s", name, kind, error)
    return sorted(usable, key=lambda protector: (protector.stage, protector.name))
