"""`privkit gait evaluate`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

import privkit
from privkit_gait.commands import flags
from privkit_gait.commands.flags import valued


def evaluate(
    tree: Annotated[Path, typer.Argument(help="Unprotected SUBJECT/CONDITION/VIEW sequences.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FOLDER", help="Run everything, and save tables and plots."
        ),
    ] = None,
    judge: Annotated[
        list[str] | None,
        valued("MODEL", "A file from 'privkit gait train', an OpenGait checkpoint, or a backend."),
    ] = None,
    gallery: Annotated[str, valued("PATTERN", "The conditions that are enrolled.")] = "nm-0[1-4]",
    probes: Annotated[int, typer.Option(min=1, metavar="N", help="How many to draw.")] = 120,
    target_subject: Annotated[
        list[str] | None, valued("SUBJECT", "Imitate this subject, and measure impersonation.")
    ] = None,
    unlabelled: Annotated[
        bool, typer.Option("--unlabelled", help="Nobody knows whose walks they are: give ranks.")
    ] = False,
    target: Annotated[Path | None, valued("PATH", "With --unlabelled, a walk to imitate.")] = None,
    classifier: Annotated[
        str | None, valued("MODEL", "Measure its accuracy and agreement before and after.")
    ] = None,
    attackers: Annotated[
        bool | None, typer.Option(help="Try attackers who know privkit. Default: with -o.")
    ] = None,
    ablations: Annotated[
        bool | None, typer.Option(help="Compare methods and strengths. Default: with -o.")
    ] = None,
    protected: Annotated[
        Path | None, valued("TREE", "Judge this output of 'privkit gait protect' instead.")
    ] = None,
    frames: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Keep the middle N frames of each walk.")
    ] = None,
    method: flags.MethodFlag = None,
    strength: flags.StrengthFlag = None,
    same_target_per_subject: flags.SameTarget = False,
    obfuscate_only: flags.ObfuscateOnly = False,
    use: Annotated[list[str] | None, valued("ROLE=BACKEND", "As for 'gait protect'.")] = None,
    set_: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="gait.OPTION=VALUE", help="As for 'gait protect'."),
    ] = None,
    preset: Annotated[str | None, valued("paper", "Setting 1 of the paper's Table I.")] = None,
    accept_licence: Annotated[
        bool, typer.Option("--accept-licence", help="Agree to the terms of the models.")
    ] = False,
    offline: Annotated[bool, typer.Option("--offline", help="Never download a model.")] = False,
    work: Annotated[
        Path | None, valued("FOLDER", "Keep the protected walks here, and resume from them.")
    ] = None,
    report: Annotated[Path | None, valued("FILE", "Save the figures as JSON.")] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="For probes and targets.")] = 0,
    force: Annotated[bool, typer.Option("--force", help="Replace earlier results.")] = False,
    device: flags.Device = "auto",
) -> None:
    """Measure recognition before and after protection, and what it costs the silhouettes."""
    from privkit_gait.evaluation.description import settings_of
    from privkit_gait.evaluation.preparation import prepared
    from privkit_gait.evaluation.report import dossier, plots
    from privkit_gait.evaluation.report.table import markdown, plain
    from privkit_gait.evaluation.request import Request

    _check_places(tree, protected, output, work, report, force=force)
    given = flags.options_of(method, strength, same_target_per_subject, obfuscate_only)
    options = privkit.parse_set(set_, {"gait": {k: v for k, v in given.items() if v is not None}})
    if len(options) > 1:
        raise privkit.UsageError("Here --set takes only gait.OPTION=VALUE.")
    request = Request(
        root=tree,
        gallery=None if unlabelled else gallery,
        probes=probes,
        judges=judge or [],
        target_subjects=target_subject or [],
        target=target,
        protected=protected,
        classifier=classifier,
        attackers=bool(output and not unlabelled) if attackers is None else attackers,
        ablations=bool(output) if ablations is None else ablations,
        frames=frames,
        options=options["gait"],
        settings={"use": privkit.parse_use(use), "preset": preset, "device": device}
        | {"accept_licence": accept_licence, "offline": offline},
        seed=seed,
    )
    with privkit.progress_display() as progress, tempfile.TemporaryDirectory() as scratch:
        examination, drawn = prepared(request, work or Path(scratch), progress)
        if output:
            dossier.prepare(output, force=force)
        found, enrolled, outputs = examination.run(drawn)
        found.settings = settings_of(request)
        if output:
            dossier.save(output, found, plots.plots(found, enrolled, outputs, progress))
    typer.echo("\n".join(markdown(found)))
    for path, reason in request.left_out.items():
        typer.echo(plain(f"Left out {path}: {reason}"), err=True)
    if report:
        found.save(report)
    if output:
        typer.echo(f"\nSaved {output / 'evaluation.md'}, with its plots and JSON.", err=True)


def _check_places(
    tree: Path,
    protected: Path | None,
    output: Path | None,
    work: Path | None,
    report: Path | None,
    *,
    force: bool,
) -> None:
    if report and (report.suffix.lower() != ".json" or not report.parent.is_dir()):
        raise privkit.UsageError(f"The report {report} must be a .json in a folder that exists.")
    if report and report.exists() and not force:
        raise privkit.PrivkitError(f"{report} exists. Add --force to replace it.")
    # Plots would be read as frames, and the work folder holds unprotected walks.
    for inner, outer in (
        (output, tree),
        (output, protected),
        (work, tree),
        (work, output),
        (work, protected),
        (tree, work),
    ):
        if inner and outer and inner.resolve().is_relative_to(outer.resolve()):
            raise privkit.UsageError(f"{inner} may not lie in {outer}. Name a folder beside it.")
