"""Removing people from what detectors see."""

from __future__ import annotations

from collections.abc import Callable

import privkit


@privkit.hookimpl
def register_protectors(register: Callable[[type[privkit.Protector]], None]) -> None:
    from privkit_removal.cloak.protector import Cloak

    register(Cloak)


@privkit.hookimpl
def register_checks(register: Callable[[privkit.Check], None]) -> None:
    from privkit_removal.cloak.check import UNDETECTED

    register(UNDETECTED)


@privkit.hookimpl
def register_commands(register: Callable[[str, Callable[..., None]], None]) -> None:
    from privkit_removal.command import remove

    register("body remove", remove)
