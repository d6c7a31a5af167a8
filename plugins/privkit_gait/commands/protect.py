"""`privkit gait protect`."""

from pathlib import Path
from typing import Annotated

import typer

from privkit import Method, sequence_command
from privkit_gait.commands.flags import MethodFlag, ObfuscateOnly, StrengthFlag


@sequence_command
def protect(
    target: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A consenting person's sequence to imitate."),
    ] = None,
    method: MethodFlag = None,
    strength: StrengthFlag = None,
    same_target_per_subject: Annotated[
        bool,
        typer.Option(
            "--same-target-per-subject", help="One synthetic walker for each top-level folder."
        ),
    ] = False,
    obfuscate_only: ObfuscateOnly = False,
) -> Method:
    """Hide whose walk silhouettes show.

    An input is a folder of frames, a .npy, an OpenGait .pkl, or a tree of these.
    A video gives a sequence for each person in it.
    """
    options = {
        "target": target,
        "method": method,
        "strength": strength,
        "same_target_per_subject": same_target_per_subject or None,
        "impersonation": 0 if obfuscate_only else None,
    }
    return Method("gait", options)
