"""`privkit gait extract`."""

from pathlib import Path
from typing import Annotated

import typer

import privkit
from privkit_gait.commands.flags import Device


def extract(
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="VIDEO", help="Videos, or folders of them.", readable=False),
    ],
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="FOLDER", help="Default: NAME.silhouettes beside it."
        ),
    ] = None,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Take the people from this plan.")
    ] = None,
    use: Annotated[
        list[str] | None, typer.Option(metavar="ROLE=BACKEND", help="Pick a backend.")
    ] = None,
    look_every: Annotated[
        int | None, typer.Option(metavar="N", help="Search every Nth frame for people.")
    ] = None,
    accept_licence: Annotated[
        bool, typer.Option("--accept-licence", help="Agree to the models' terms.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Overwrite other files.")] = False,
    device: Device = "auto",
    offline: Annotated[bool, typer.Option("--offline", help="Never download a model.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print only what went wrong.")] = False,
) -> None:
    """Write each person's aligned silhouettes, unprotected, in OpenGait's layout."""
    with privkit.progress_display(quiet=quiet) as progress:
        report = privkit.extract_silhouettes(
            inputs,
            output,
            plan=plan,
            force=force,
            progress=progress,
            use={
                role.strip(): name for role, _, name in (each.partition("=") for each in use or [])
            },
            look_every=look_every,
            accept_licence=accept_licence,
            device=device,
            offline=offline,
        )
    privkit.show_report(report, quiet=quiet)
    raise typer.Exit(report.exit_code)
