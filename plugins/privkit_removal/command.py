"""`privkit body remove`."""

from typing import Annotated, Literal

import typer

from privkit import Method, method_command


@method_command
def remove(
    mode: Annotated[
        Literal["physical", "adversarial"],
        typer.Option(
            help="physical: erase people and fill in the background. "
            "adversarial: people see the same picture, and the attacked detectors find nobody."
        ),
    ] = "physical",
) -> Method:
    """Remove people from a photo or video, or from what person detectors see."""
    return Method("remove" if mode == "physical" else "cloak")
