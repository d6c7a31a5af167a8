"""`privkit apply`."""

from typing import Annotated

import typer

from privkit._cli import parsing
from privkit._cli.shared_options import Request, request_command


@request_command
def apply(
    person: Annotated[
        list[str] | None,
        typer.Option(metavar="N=CHOICE", help="One person's choice. Numbers run left to right."),
    ] = None,
    others: Annotated[
        str, typer.Option(metavar="CHOICE", help="The choice for everyone else.")
    ] = "redact",
) -> Request:
    """Treat each person as they chose.

    A choice is 'keep', a protector's name from 'privkit plugins', or several joined by '+'.
    """
    return Request(others, parsing.people(person or []))
