"""`privkit apply`."""

from typing import Annotated

from privkit._cli import parsing
from privkit._cli.flags import LikeChoices, PersonChoices, PlanFile, valued
from privkit._cli.shared_options import Request, request_command


@request_command
def apply(
    person: PersonChoices = None,
    like: LikeChoices = None,
    others: Annotated[
        str | None,
        valued(
            "--others", "CHOICE", "The choice for everyone else. Default: the plan's, or redact."
        ),
    ] = None,
    plan: PlanFile = None,
) -> Request:
    """Treat each person as they chose.

    A choice is 'keep', a protector's name from 'privkit plugins', or several joined by '+'.
    """
    return Request(
        others, parsing.people(person or []), plan=plan, like=parsing.likenesses(like or [])
    )
