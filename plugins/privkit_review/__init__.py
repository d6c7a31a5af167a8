"""A local page for choosing, by clicking, what happens to each person."""

from collections.abc import Callable

import privkit


@privkit.hookimpl
def register_commands(register: Callable[[str, Callable[..., None]], None]) -> None:
    from privkit_review.command import review

    register("review", review)
