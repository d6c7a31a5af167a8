"""`privkit gait protect`."""

from pathlib import Path
from typing import Annotated

import typer

from privkit import Method, sequence_command
from privkit_gait.commands.flags import (
    MethodFlag,
    ObfuscateOnly,
    SameTarget,
    StrengthFlag,
    options_of,
)


@sequence_command
def protect(
    target: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A consenting person's sequence to imitate."),
    ] = None,
    method: MethodFlag = None,
    strength: StrengthFlag = None,
    same_target_per_subject: SameTarget = False,
    obfuscate_only: ObfuscateOnly = False,
) -> Method:
    """Hide whose walk silhouettes show.

    An input is a folder of frames, a .npy, an OpenGait .pkl, or a tree of these.
    A video gives a sequence for each person in it.
    """
    options = options_of(method, strength, same_target_per_subject, obfuscate_only)
    return Method("gait", {"target": target, **options})
