"""The hooks that a plugin may implement, under the entry-point group `privkit`.

Each gets a `register` callback. Only `register_commands` runs for `privkit --help`, so import
anything heavy inside the other hooks, or later.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from privkit._types.backend import Backend
    from privkit._types.check import Check
    from privkit._types.protector import Protector

hookspec = pluggy.HookspecMarker("privkit")
hookimpl = pluggy.HookimplMarker("privkit")


@hookspec
def register_protectors(register: Callable[[type[Protector]], None]) -> None:
    """Call `register` with each protector class. Its name becomes a choice."""


@hookspec
def register_backends(register: Callable[[Backend], None]) -> None:
    """Call `register` with each backend. Its roles and models become known with it."""


@hookspec
def register_checks(register: Callable[[Check], None]) -> None:
    """Call `register` with each check that a protector's promise may name."""


@hookspec
def register_commands(register: Callable[[str, Callable[..., None]], None]) -> None:
    """Call `register` with a command's words, such as "body redact", and its Typer function."""
