"""`privkit people`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from privkit._cli import parsing
from privkit._cli.flags import (
    AcceptLicence,
    Device,
    Force,
    Inputs,
    LookEvery,
    Offline,
    Preset,
    Quiet,
    Use,
    valued,
)
from privkit._cli.terminal import aligned, progress_display, say, say_error

if TYPE_CHECKING:
    from privkit._types.plan import Find, PlannedInput, Track

_DOUBTFUL_BELOW = 0.7


def people(
    inputs: Inputs,
    plan: Annotated[
        Path | None, valued("--plan", "FILE.json", "Write a plan to edit, for 'privkit apply'.")
    ] = None,
    preview: Annotated[
        str | None,
        valued(
            "--preview", "PATH", "A picture of who has which number; for many inputs, a folder."
        ),
    ] = None,
    use: Use = None,
    preset: Preset = None,
    look_every: LookEvery = None,
    accept_licence: AcceptLicence = False,
    force: Force = False,
    device: Device = "auto",
    offline: Offline = False,
    quiet: Quiet = False,
) -> None:
    """List who is in a photo or video, with their numbers."""
    from privkit._api.find_people import find_people

    with progress_display(quiet=quiet) as progress:
        found = find_people(
            inputs,
            plan=plan,
            preview=preview,
            force=force,
            progress=progress,
            on_found=_show,
            use=parsing.parse_use(use),
            preset=preset,
            look_every=look_every,
            accept_licence=accept_licence,
            device=device,
            offline=offline,
        )
    for file, reason in found.failed.items():
        say_error(f"{file}: {reason}")
    if found.inputs and not quiet:
        if preview:
            say(f"Saved {preview}. It shows everyone, so do not publish it.", "green")
        if plan:
            say(f"Saved {plan}. Edit it, then give it to 'privkit apply' with --plan.", "green")
        if not (plan or preview):
            say("Add --preview numbered.jpg to see who is who, or --plan plan.json to edit this.")
    is_anyone_missing = not all(entry.people for entry in found.inputs)
    raise typer.Exit(1 if found.failed else 4 if is_anyone_missing else 0)


def _show(entry: PlannedInput) -> None:
    finds: list[Find | Track] = [*entry.found, *entry.tracks]
    count = len(finds)
    one, many = ("track", "tracks") if entry.frames else ("person", "people")
    found = f"{count} {one if count == 1 else many}" if count else "nobody"
    say(f"{entry.file}: {found} found.", "bold", stderr=False)
    for line in aligned(map(_row, finds)):
        say(f"  {line}", stderr=False)


def _row(find: Find | Track) -> list[str]:
    from privkit._media.videos.formats import clock
    from privkit._types.plan import Track

    when, remarks = [], ["doubtful"] * (find.score < _DOUBTFUL_BELOW)
    if isinstance(find, Track):
        when = ["-".join(map(clock, find.seconds))]
        remarks += [f"may be {' or '.join(map(str, find.probably))}"] * bool(find.probably)
    place = "x {0}-{2}, y {1}-{3}".format(*find.box)
    return [f"person {find.number}", place, *when, f"score {find.score:.2f}", ", ".join(remarks)]
