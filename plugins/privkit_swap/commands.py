"""`privkit body swap` and `privkit manifold build bodies`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from privkit import Method, UsageError, manifold_command, method_command


@method_command
def swap(
    manifold: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The bodies to choose from. Default: descriptions of people who do not exist.",
        ),
    ] = None,
    mode: Annotated[
        Literal["diffusion", "avatar"],
        typer.Option(
            help="diffusion: generate lifelike bodies and faces, which wants a GPU. "
            "avatar: draw an obvious stand-in, on any CPU."
        ),
    ] = "diffusion",
) -> Method:
    """Give people new bodies in the same poses."""
    if mode == "diffusion":
        return Method("swap", {"manifold": manifold})
    if manifold:
        raise UsageError("--manifold guides --mode diffusion. For an avatar, use --person-seed.")
    return Method("avatar")


@manifold_command
def build_bodies(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR",
            help="Photos of clothed adults, in a sub-folder for each activity or loose.",
        ),
    ],
    zero_shot: Annotated[
        bool, typer.Option("--zero-shot", help="Guess every activity, whatever the sub-folder.")
    ] = False,
) -> tuple[str, Any]:
    """Make guides for 'body swap' from photos. It stores embeddings and words, and no pictures."""
    from privkit_swap.bodies.from_photos import build_from_photos

    return "bodies", partial(build_from_photos, folder, zero_shot=zero_shot)
