"""Covering people, heads or faces with a solid colour, a blur or large pixels."""

from __future__ import annotations

from collections.abc import Callable

import privkit


@privkit.hookimpl
def register_protectors(register: Callable[[type[privkit.Protector]], None]) -> None:
    from privkit_redact.protector import Redact, RedactFace, RedactHead

    register(Redact)
    register(RedactFace)
    register(RedactHead)


@privkit.hookimpl
def register_checks(register: Callable[[privkit.Check], None]) -> None:
    from privkit_redact.check import PIXELS_REPLACED

    register(PIXELS_REPLACED)


@privkit.hookimpl
def register_commands(register: Callable[[str, Callable[..., None]], None]) -> None:
    from privkit_redact.command import redact, redact_face

    register("body redact", redact)
    register("face redact", redact_face)
