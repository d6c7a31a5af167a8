"""Hiding whose walk silhouettes or a video show."""

from __future__ import annotations

from collections.abc import Callable

import privkit


@privkit.hookimpl
def register_protectors(register: Callable[[type[privkit.Protector]], None]) -> None:
    from privkit_gait.protector import Gait

    register(Gait)


@privkit.hookimpl
def register_backends(register: Callable[[privkit.Backend], None]) -> None:
    from privkit_gait.catalogue.published import BACKENDS as PUBLISHED
    from privkit_gait.catalogue.shipped import BACKENDS

    for backend in (*BACKENDS, *PUBLISHED):
        register(backend)


@privkit.hookimpl
def register_checks(register: Callable[[privkit.Check], None]) -> None:
    from privkit_gait.audit.check import UNMATCHED

    register(UNMATCHED)


@privkit.hookimpl
def register_commands(register: Callable[[str, Callable[..., None]], None]) -> None:
    from privkit_gait.commands.evaluate import evaluate
    from privkit_gait.commands.extract import extract
    from privkit_gait.commands.protect import protect
    from privkit_gait.commands.release import release
    from privkit_gait.commands.train import train

    register("gait protect", protect)
    register("gait release", release)
    register("gait extract", extract)
    register("gait train", train)
    register("gait evaluate", evaluate)
