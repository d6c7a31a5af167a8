"""Registering things for the length of a test."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from privkit._plugins.discovery import plugins
from privkit._plugins.hooks import hookimpl
from privkit._plugins.registry import registry
from privkit._types.backend import Backend
from privkit._types.check import Check
from privkit._types.errors import PrivkitError
from privkit._types.protector import Protector

Thing = type[Protector] | Backend | Check


class _Temporary:
    def __init__(self, things: list[Thing]) -> None:
        self._things = things

    def _register(self, register: Callable[[Any], None], kind: type) -> None:
        for thing in self._things:
            if isinstance(thing, kind):
                register(thing)

    @hookimpl
    def register_protectors(self, register: Callable[[Any], None]) -> None:
        self._register(register, type)

    @hookimpl
    def register_backends(self, register: Callable[[Any], None]) -> None:
        self._register(register, Backend)

    @hookimpl
    def register_checks(self, register: Callable[[Any], None]) -> None:
        self._register(register, Check)


@contextmanager
def installed(*things: Thing) -> Iterator[None]:
    """Inside the block, these protector classes, backends and checks are installed too."""
    known = registry()
    present = [*known.protectors.values(), *known.backends.values(), *known.checks.values()]
    plugin = _Temporary([thing for thing in dict.fromkeys(things) if thing not in present])
    name = f"test-{secrets.token_hex(6)}"
    plugins().add(name, "installed for a test", lambda: plugin)
    try:
        registry()
        # Only a warning would let a test go on with some other thing of the same name.
        if problems := plugins().known[name].problems:
            raise PrivkitError(f"The test plugin {problems[0]}")
        yield
    finally:
        plugins().remove(name)
