"""Drawn stand-ins that keep what people do, and the poses as data."""

from __future__ import annotations

from collections.abc import Callable

import privkit


@privkit.hookimpl
def register_protectors(register: Callable[[type[privkit.Protector]], None]) -> None:
    from privkit_avatar.protector import Avatar

    register(Avatar)


@privkit.hookimpl
def register_checks(register: Callable[[privkit.Check], None]) -> None:
    from privkit_avatar.check import STOOD_IN

    register(STOOD_IN)


@privkit.hookimpl
def register_commands(register: Callable[[str, Callable[..., None]], None]) -> None:
    from privkit_avatar.command import pose

    register("body pose", pose)
