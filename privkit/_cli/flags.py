"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer


def flag(name: str, help_text: str) -> Any:
    return typer.Option(name, help=help_text)


def valued(name: str, metavar: str, help_text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help_text, show_default=False)


Inputs = Annotated[
    list[Path], typer.Argument(metavar="INPUT", help="Files, or folders of them.", readable=False)
]
PersonChoices = Annotated[
    list[str] | None,
    valued("--person", "N=CHOICE", "One person's choice. 'privkit people' gives the numbers."),
]
Same = Annotated[
    list[str] | None,
    valued("--same", "N,N", "These numbers are one person, and share one choice."),
]
LikeChoices = Annotated[
    list[str] | None,
    valued("--like", "PHOTO=CHOICE", "The choice of the person whose face is in this photo."),
]
PlanFile = Annotated[
    Path | None, valued("--plan", "FILE.json", "People and choices, from 'privkit people'.")
]
Use = Annotated[
    list[str] | None, valued("--use", "ROLE=BACKEND", "Pick a backend; see 'privkit plugins'.")
]
Set = Annotated[
    list[str] | None, valued("--set", "PROTECTOR.OPTION=VALUE", "Set a protector's option.")
]
Preset = Annotated[
    str | None, valued("--preset", "paper", "Use the papers' own models and settings.")
]
ReportFile = Annotated[
    Path | None, valued("--report", "FILE", "Save the audit: .html for a page, .json for programs.")
]
LookEvery = Annotated[
    int | None,
    valued("--look-every", "N", "Search every Nth frame of a video. 1 misses least, slowly."),
]
AcceptLicence = Annotated[
    bool, flag("--accept-licence", "Agree to the terms of the models that this uses.")
]
Force = Annotated[bool, flag("--force", "Overwrite files that are not privkit's earlier outputs.")]
Device = Annotated[str, typer.Option(metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.")]
Offline = Annotated[bool, flag("--offline", "Never download a model.")]
Quiet = Annotated[bool, flag("--quiet", "Print only what went wrong.")]
