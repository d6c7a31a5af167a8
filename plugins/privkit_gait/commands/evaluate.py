"""`privkit gait evaluate`."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import privkit
from privkit_gait.commands.flags import Device, MethodFlag, ObfuscateOnly, StrengthFlag

if TYPE_CHECKING:
    from privkit_gait.roles import Recognizer


def evaluate(
    tree: Annotated[Path, typer.Argument(help="Unprotected SUBJECT/CONDITION/VIEW sequences.")],
    judge: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL", help="A file from 'privkit gait train', or a backend."),
    ] = None,
    gallery: Annotated[
        str, typer.Option(metavar="PATTERN", help="The conditions that are enrolled.")
    ] = "nm-0[1-4]",
    probes: Annotated[int, typer.Option(min=1, metavar="N", help="How many to draw.")] = 120,
    target_subject: Annotated[
        list[str] | None,
        typer.Option(metavar="SUBJECT", help="Imitate this subject, and measure impersonation."),
    ] = None,
    protected: Annotated[
        Path | None,
        typer.Option(metavar="TREE", help="Judge this output of 'privkit gait protect' instead."),
    ] = None,
    method: MethodFlag = None,
    strength: StrengthFlag = None,
    obfuscate_only: ObfuscateOnly = False,
    preset: Annotated[str | None, typer.Option(metavar="paper", help="The paper's loop.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Save it as JSON.")] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="For probes and targets.")] = 0,
    force: Annotated[bool, typer.Option("--force", help="Replace the report.")] = False,
    device: Device = "auto",
) -> None:
    """Measure recognition before and after protection, and what it costs the silhouettes."""
    import numpy as np

    from privkit_gait.evaluation.outputs import earlier_outputs, protect_probes
    from privkit_gait.evaluation.study import Study
    from privkit_gait.evaluation.table import markdown
    from privkit_gait.evaluation.tree import Tree

    given = {"method": method, "strength": strength, "impersonation": 0 if obfuscate_only else None}
    options = {name: value for name, value in given.items() if value is not None}
    if protected and (options or preset or target_subject):
        raise privkit.UsageError("--protected takes finished outputs, so no options to make them.")
    if report and (report.suffix.lower() != ".json" or not report.parent.is_dir()):
        raise privkit.UsageError(f"The report {report} must be a .json in a folder that exists.")
    if report and report.exists() and not force:
        raise privkit.PrivkitError(f"{report} exists. Add --force to replace it.")

    labelled, rng = Tree(tree, gallery), np.random.default_rng(seed)
    if target_subject:
        drawn = labelled.draw_pairs(probes, target_subject, rng)
    else:
        drawn = labelled.draw(probes, rng)
    judges = dict(_judge(name, device) for name in judge or ["gait-motion", "gait-gei"])
    with privkit.progress_display() as progress, tempfile.TemporaryDirectory() as folder:
        study = Study(labelled, judges, progress)
        if protected:
            outputs = earlier_outputs(drawn, tree, protected)
        else:
            outputs = protect_probes(
                drawn, Path(folder), options, progress, seed=seed, preset=preset, device=device
            )
        evaluation = study.evaluate(outputs, rng)
    typer.echo("\n".join(markdown(evaluation)))
    if any(name.endswith(_TOOK_PART) for name in judges):
        typer.echo(
            "\nA judge that takes part in protecting or auditing flatters the result. Train "
            "your own with 'privkit gait train --data', on other subjects, and give it as --judge."
        )
    if report:
        report.write_text(evaluation.model_dump_json(indent=2) + "\n", encoding="utf-8")


_TOOK_PART = " (takes part)"


def _judge(name: str, device: str) -> tuple[str, Recognizer]:
    from privkit_gait.networks.backends import NetworkRecognizer, load_backend
    from privkit_gait.roles import AUDITOR, SURROGATE

    if name.endswith(".safetensors") or Path(name).is_file():
        loaded = load_backend(Path(name), *privkit.choose_device(device))
        if not isinstance(loaded, NetworkRecognizer):
            raise privkit.UsageError(f"{name} is not a recognizer, so it cannot judge.")
        return name, loaded
    recognizer = privkit.load_backends(use={AUDITOR.name: name}, device=device).get(AUDITOR)
    takes_part = name in (AUDITOR.default, *SURROGATE.default.split(","))
    return name + _TOOK_PART * takes_part, recognizer
