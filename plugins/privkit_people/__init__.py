"""Finding people, outlining them, and the detectors that the cloak attacks."""

from __future__ import annotations

from collections.abc import Callable

import privkit


@privkit.hookimpl
def register_backends(register: Callable[[privkit.Backend], None]) -> None:
    from privkit_people import catalogue, outline_catalogue

    for backend in (*catalogue.BACKENDS, *outline_catalogue.BACKENDS):
        register(backend)
