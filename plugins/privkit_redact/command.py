"""`privkit body redact`."""

from typing import Annotated, Literal

import typer

from privkit import Method, method_command


@method_command
def redact(
    style: Annotated[
        Literal["solid", "blur", "pixelate"] | None,
        typer.Option(help="Default: solid. Blurred and pixelated bodies can be re-identified."),
    ] = None,
) -> Method:
    """Cover people with a solid colour, a blur or large pixels."""
    return Method("redact", {"style": style})
