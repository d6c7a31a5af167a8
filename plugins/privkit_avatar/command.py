"""`privkit body pose`."""

from pathlib import Path
from typing import Annotated

import typer

import privkit


def pose(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A photo or a video.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="Default: the input's folder."),
    ] = None,
    face: Annotated[
        bool, typer.Option("--face", help="Add the face's points, which can identify someone.")
    ] = False,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Take the people from this plan.")
    ] = None,
    use: Annotated[
        list[str] | None, typer.Option(metavar="ROLE=BACKEND", help="Pick a backend.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite other files.")] = False,
    device: Annotated[str, typer.Option(metavar="NAME", help="auto, cpu, cuda or mps.")] = "auto",
    offline: Annotated[bool, typer.Option("--offline", help="Never download a model.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print only what went wrong.")] = False,
) -> None:
    """Write each person's keypoints in each frame, unprotected, as COCO JSON and as CSV."""
    from privkit_avatar import export

    stem = f"{source.name}.unprotected-poses"
    coco, table = ((output or source.parent) / f"{stem}.{suffix}" for suffix in ("json", "csv"))
    for path in (coco, table):
        privkit.save_file(path, None, force=force)
    with privkit.progress_display(quiet=quiet) as progress:
        survey = privkit.read_people(
            source,
            plan=plan,
            progress=progress,
            use=privkit.parse_use(use),
            device=device,
            offline=offline,
        )
        entries = list(export.entries_of(survey, progress, faces=face))
    if not entries:
        typer.echo(f"{source}: no pose could be read, so nothing was written.", err=True)
        raise typer.Exit(4)
    privkit.save_file(coco, export.as_coco(entries, survey, source.name), force=force)
    privkit.save_file(table, export.as_csv(entries), force=force)
    if not quiet:
        read = len({entry.person for entry in entries})
        count = f"Poses were read for {read} of the {len(survey.people)} who were found."
        typer.echo(f"{count}\nSaved {coco} and {table}\n{export.WARNING}", err=True)
