"""`privkit gait release`."""

from pathlib import Path
from typing import Annotated

import typer

import privkit
from privkit_gait.commands.flags import Device, valued


def release(
    dataset: Annotated[
        Path, typer.Argument(metavar="DATASET", help="Silhouettes, in a folder for each subject.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="A new folder for the release.")
    ],
    key: Annotated[
        Path | None, valued("FILE", "Where to save who has which ID. Default: FOLDER.key.json.")
    ] = None,
    hold: Annotated[
        str | None,
        valued("NAMES", "Measures to carry over, such as cadence,lean. They can identify."),
    ] = None,
    subject_level: Annotated[
        int, typer.Option(min=1, metavar="N", help="Which level of folders is the subject.")
    ] = 1,
    keep_names: Annotated[
        bool,
        typer.Option("--keep-names", help="Keep names that subjects share, such as conditions."),
    ] = False,
    accept_untested: Annotated[
        bool,
        typer.Option(
            "--accept-untested",
            help="Release a small cohort with settings that no benchmark supports.",
        ),
    ] = False,
    set_: Annotated[
        list[str] | None, typer.Option("--set", metavar="gait.OPTION=VALUE", help="Set an option.")
    ] = None,
    use: Annotated[list[str] | None, valued("ROLE=BACKEND", "Pick a backend.")] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Repeatable walks. The IDs still differ.")
    ] = None,
    device: Device = "auto",
    quiet: Annotated[bool, typer.Option("--quiet", help="Print only what went wrong.")] = False,
) -> None:
    """Protect a data set, give it random IDs, attack it, and write a page for an ethics board.

    Nothing is saved if the attacker clearly beats chance.
    """
    from privkit_gait.release.making import PAGE, Request, make_release

    options = privkit.parse_set(set_, {"gait": {"hold": hold} if hold else {}})
    if others := options.keys() - {"gait"}:
        raise privkit.UsageError(f"A release has only gait's options, and none of '{min(others)}'.")
    request = Request(
        dataset=dataset,
        output=output,
        key=key or Path(f"{output.resolve()}.key.json"),
        subject_level=subject_level,
        options=options.get("gait", {}),
        models={"use": privkit.parse_use(use), "device": device},
        keeps_names=keep_names,
        accepts_untested=accept_untested,
        seed=seed,
    )
    with privkit.progress_display(quiet=quiet) as progress:
        made = make_release(request, progress)
    lines = [f"Left out {path}: {reason}" for path, reason in made.withheld.items()]
    lines += [f"Note: {notice}" for notice in made.notices]
    if not made.is_saved:
        lines.append(f"Withheld, and nothing was written. {made.verdict}")
    elif not quiet:
        lines += [made.verdict, f"Saved {output}. {output / PAGE} describes it."]
        lines.append(f"The key is {request.key}. Keep it apart, and never publish it.")
    typer.echo("\n".join(lines), err=True, nl=bool(lines))
    raise typer.Exit(3 if made.withheld or not made.is_saved else 0)
