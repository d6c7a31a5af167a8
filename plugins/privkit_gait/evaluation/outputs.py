"""The protected probes to judge: made for the purpose, or taken from an earlier run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import privkit
from privkit import Kind, PrivkitError, Progress
from privkit_gait.evaluation.study import Output
from privkit_gait.evaluation.tree import Probe


def protect_probes(
    probes: Sequence[Probe],
    folder: Path,
    options: Mapping[str, object],
    progress: Progress,
    *,
    seed: int,
    **settings: Any,
) -> list[Output]:
    """Withheld outputs are kept, to be judged too. Those already in `folder` are not made again."""
    outputs = []
    for number, probe in enumerate(probes):
        progress("Protecting the probes", number / len(probes))
        path, failed = folder / f"{number}.npy", folder / f"{number}.failed.npy"
        if not (path.exists() or failed.exists()):
            target = {"target": probe.target.path} if probe.target else {}
            (result,) = privkit.protect(
                probe.source.path,
                path,
                kind=Kind.SILHOUETTES,
                others="gait",
                options={"gait": {**options, **target}},
                keep_failed=True,
                seed=seed * 10**6 + number,
                **settings,
            ).results
            if not (result.output or result.failed_output):
                raise PrivkitError(f"{result.input}: {result.verdict}")
        outputs.append(Output(probe, path if path.exists() else failed, path.exists()))
    return outputs


def earlier_outputs(probes: Sequence[Probe], root: Path, protected: Path) -> list[Output]:
    """From a mirrored tree, and the tree of withheld outputs that --keep-failed puts beside it."""
    failed = Path(f"{protected.absolute()}.failed")
    outputs = []
    for probe in probes:
        below = probe.source.path.relative_to(root)
        if not (
            places := [tree / below for tree in (protected, failed) if (tree / below).exists()]
        ):
            raise PrivkitError(
                f"{protected / below} is missing. Withheld outputs count too, so protect the "
                "whole tree with --keep-failed."
            )
        outputs.append(Output(probe, places[0], places[0] == protected / below))
    return outputs
