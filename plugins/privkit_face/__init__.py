"""Finding and recognizing faces, and giving people new ones."""

from __future__ import annotations

from collections.abc import Callable

import privkit


@privkit.hookimpl
def register_protectors(register: Callable[[type[privkit.Protector]], None]) -> None:
    from privkit_face.protector import RemoveFace

    register(RemoveFace)


@privkit.hookimpl
def register_backends(register: Callable[[privkit.Backend], None]) -> None:
    from privkit_face.catalogue import BACKENDS

    for backend in BACKENDS:
        register(backend)


@privkit.hookimpl
def register_checks(register: Callable[[privkit.Check], None]) -> None:
    from privkit_face.check import FACE_REPLACED

    register(FACE_REPLACED)


@privkit.hookimpl
def register_commands(register: Callable[[str, Callable[..., None]], None]) -> None:
    from privkit_face.commands import build_faces, remove, replace

    register("face replace", replace)
    register("face remove", remove)
    register("manifold build faces", build_faces)
