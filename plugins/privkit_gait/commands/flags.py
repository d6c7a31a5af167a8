"""Options that several gait commands take."""

from typing import Annotated, Any, Literal

import typer

MethodFlag = Annotated[
    Literal["diffusion", "vae", "contour", "reenact"] | None,
    typer.Option(
        help="diffusion (the default) reshapes the walk; so do vae and contour. "
        "reenact has another body walk it."
    ),
]
StrengthFlag = Annotated[
    Literal["low", "medium", "high"] | None,
    typer.Option(help="How far the shape may move. Default: medium, an IoU of 0.90."),
]
ObfuscateOnly = Annotated[
    bool, typer.Option("--obfuscate-only", help="Push away from the source, towards no target.")
]
SameTarget = Annotated[
    bool,
    typer.Option(
        "--same-target-per-subject", help="One synthetic walker for each top-level folder."
    ),
]
Device = Annotated[str, typer.Option(metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.")]


def valued(metavar: str, help_text: str) -> Any:
    return typer.Option(metavar=metavar, help=help_text)


def options_of(
    method: str | None, strength: str | None, same_target: bool, obfuscate_only: bool
) -> dict[str, object]:
    """None stands for a flag that was not given."""
    return {
        "method": method,
        "strength": strength,
        "same_target_per_subject": same_target or None,
        "impersonation": 0 if obfuscate_only else None,
    }
