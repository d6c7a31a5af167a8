"""Removing people from a photo or video, or from what detectors see."""

from __future__ import annotations

from collections.abc import Callable

import privkit


@privkit.hookimpl
def register_protectors(register: Callable[[type[privkit.Protector]], None]) -> None:
    from privkit_removal.cloak.protector import Cloak
    from privkit_removal.physical.protector import Remove

    register(Remove)
    register(Cloak)


@privkit.hookimpl
def register_backends(register: Callable[[privkit.Backend], None]) -> None:
    from privkit_removal.inpainters.catalogue import BACKENDS

    for backend in BACKENDS:
        register(backend)


@privkit.hookimpl
def register_checks(register: Callable[[privkit.Check], None]) -> None:
    from privkit_removal.cloak.check import UNDETECTED
    from privkit_removal.physical.check import NOBODY_THERE

    register(NOBODY_THERE)
    register(UNDETECTED)


@privkit.hookimpl
def register_commands(register: Callable[[str, Callable[..., None]], None]) -> None:
    from privkit_removal.command import remove

    register("body remove", remove)
