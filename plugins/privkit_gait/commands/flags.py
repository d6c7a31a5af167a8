"""Options that several gait commands take."""

from typing import Annotated, Literal

import typer

MethodFlag = Annotated[
    Literal["diffusion", "vae", "contour"] | None,
    typer.Option(help="diffusion (the default), vae without the U-Net, or the paper's baseline."),
]
StrengthFlag = Annotated[
    Literal["low", "medium", "high"] | None,
    typer.Option(help="How far the shape may move. Default: medium, an IoU of 0.90."),
]
ObfuscateOnly = Annotated[
    bool, typer.Option("--obfuscate-only", help="Push away from the source, towards no target.")
]
Device = Annotated[str, typer.Option(metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.")]
