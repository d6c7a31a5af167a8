"""`privkit face replace` and `privkit manifold build faces`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from privkit import Method, manifold_command, method_command


@method_command
def replace() -> Method:
    """Give faces the identity of someone who does not exist.

    A face that is too small, turned or covered for that gets a plain cover.
    """
    return Method("face")


@method_command
def remove() -> Method:
    """The older name of 'privkit face replace'."""
    return Method("face")


@manifold_command
def build_faces(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="DIR", help="Generated portraits. Default: as 'face replace' does."),
    ] = None,
) -> tuple[str, Any]:
    """Make a manifold from at least 50 faces of people who do not exist.

    It holds the faces, so never build one from photos of real people.
    """
    from privkit_face.manifold import gallery, recipe

    return recipe.KIND, partial(recipe.from_folder, folder) if folder else gallery.build_default
