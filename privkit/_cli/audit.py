"""`privkit audit`."""

from pathlib import Path
from typing import Annotated

import typer

from privkit._cli import flags, parsing
from privkit._cli.terminal import progress_display


def audit(
    original: Annotated[Path, typer.Argument(metavar="ORIGINAL", readable=False)],
    protected: Annotated[Path, typer.Argument(metavar="PROTECTED", readable=False)],
    person: flags.PersonChoices = None,
    same: flags.Same = None,
    like: flags.LikeChoices = None,
    others: Annotated[
        str | None,
        flags.valued(
            "--others", "CHOICE", "What was done to everyone else. Default: the plan's, or any."
        ),
    ] = None,
    plan: flags.PlanFile = None,
    use: flags.Use = None,
    set_: flags.Set = None,
    preset: flags.Preset = None,
    report: flags.ReportFile = None,
    keep_credit: Annotated[
        bool, flags.flag("--keep-credit", "The file may name its creator, copyright and credit.")
    ] = False,
    keep_caption: Annotated[bool, flags.flag("--keep-caption", "It may have a caption.")] = False,
    accept_licence: flags.AcceptLicence = False,
    force: flags.Force = False,
    device: flags.Device = "auto",
    offline: flags.Offline = False,
    quiet: flags.Quiet = False,
) -> None:
    """Check a protected photo or video, from any tool, against its original.

    Each person is held to the promise of their choice. The choice 'any' stands for any method:
    the place must no longer resemble them.
    """
    from privkit._api import audit as call
    from privkit._cli.summary import show_report

    with progress_display(quiet=quiet) as progress:
        account = call.audit(
            original,
            protected,
            plan=plan,
            report=report,
            keep_credit=keep_credit,
            keep_caption=keep_caption,
            force=force,
            progress=progress,
            others=others,
            people=parsing.people(person or []),
            same=parsing.same(same or []),
            like=parsing.likenesses(like or []),
            use=parsing.parse_use(use),
            options=parsing.parse_set(set_),
            preset=preset,
            accept_licence=accept_licence,
            device=device,
            offline=offline,
        )
    show_report(account, quiet=quiet)
    raise typer.Exit(account.exit_code)
