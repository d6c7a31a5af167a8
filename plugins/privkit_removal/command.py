"""`privkit body remove`."""

from typing import Annotated, Literal

import typer

from privkit import Method, method_command


@method_command
def remove(
    # No default: someone who types "remove" must not get a photo that still shows everyone.
    mode: Annotated[
        Literal["adversarial"],
        typer.Option(help="adversarial: people see the same photo, and detectors find nobody."),
    ],
) -> Method:
    """Remove people from what person detectors see."""
    return Method("cloak")
