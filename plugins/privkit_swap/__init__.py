"""New bodies in the old poses, and the manifold of bodies that guides them."""

from __future__ import annotations

from collections.abc import Callable

import privkit


@privkit.hookimpl
def register_protectors(register: Callable[[type[privkit.Protector]], None]) -> None:
    from privkit_swap.protector import Swap

    register(Swap)


@privkit.hookimpl
def register_backends(register: Callable[[privkit.Backend], None]) -> None:
    from privkit_swap.catalogue import BACKENDS

    for backend in BACKENDS:
        register(backend)


@privkit.hookimpl
def register_checks(register: Callable[[privkit.Check], None]) -> None:
    from privkit_swap.check import BODY_REPLACED

    register(BODY_REPLACED)


@privkit.hookimpl
def register_commands(register: Callable[[str, Callable[..., None]], None]) -> None:
    from privkit_swap.commands import build_bodies, swap

    register("body swap", swap)
    register("manifold build bodies", build_bodies)
