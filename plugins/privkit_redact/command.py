"""`privkit body redact` and `privkit face redact`."""

from typing import Annotated, Literal

import typer

from privkit import Method, method_command

_StyleOption = Annotated[
    Literal["solid", "blur", "pixelate"] | None,
    typer.Option(help="Default: solid. Blurred and pixelated people can be re-identified."),
]


@method_command
def redact(style: _StyleOption = None) -> Method:
    """Cover people with a solid colour, a blur or large pixels."""
    return Method("redact", {"style": style})


@method_command
def redact_face(style: _StyleOption = None) -> Method:
    """Cover faces with a solid colour, a blur or large pixels."""
    return Method("redact-face", {"style": style})
