"""The protected walks to judge: made for the purpose, or taken from an earlier run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

import privkit
from privkit import Kind, PrivkitError, Progress, Result
from privkit_gait.evaluation.walks.pairs import Output, middle_frames
from privkit_gait.evaluation.walks.tree import Entry, Probe

# Room for a seed of its own for each probe.
_SEEDS_IN_A_RUN = 10**6


@dataclass(frozen=True, kw_only=True)
class Workshop:
    """Protects walks into a folder. Withheld outputs are kept, to be judged like the others."""

    folder: Path
    progress: Progress
    options: Mapping[str, object] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    """For `privkit.protect`, which also skips what an earlier call finished."""
    seed: int = 0
    frames: int | None = None

    def varied(self, name: str, **options: object) -> Self:
        return replace(self, folder=self.folder / name, options={**self.options, **options})

    def protect(self, probes: Sequence[Probe]) -> list[Output]:
        is_shared = self.options.get("same_target_per_subject")
        return self.as_one_tree(probes) if is_shared else self.each_alone(probes)

    def each_alone(self, probes: Sequence[Probe]) -> list[Output]:
        outputs = []
        for number, probe in enumerate(probes):
            self.progress(f"Protecting {self.folder.name}", number / len(probes))
            source = self._cropped(probe.source, f"{number}")
            target = probe.target and self._cropped(probe.target, f"{number}-target")
            (result,) = self._protect(
                source.path,
                self.folder / f"{number}.npy",
                {"target": target.path} if target else {},
                self.seed * _SEEDS_IN_A_RUN + number,
            )
            outputs.append(_output(Probe(source, target), result))
        return outputs

    def as_one_tree(self, probes: Sequence[Probe]) -> list[Output]:
        """As a release is made: subjects can keep a walker, and the audit calibrates itself."""
        inputs, staged = self.folder / "sources", {}
        for earlier in [path for path in inputs.glob("*/*") if path.is_symlink()]:
            earlier.unlink()
        for number, probe in enumerate(probes):
            source = self._cropped(probe.source, f"{number}")
            suffix = source.path.suffix if source.path.is_file() else ""
            link = inputs / source.subject / f"{number}{suffix}"
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(source.path.absolute())
            staged[str(link)] = Probe(source)
        finished: list[Result] = []

        def count(result: Result) -> None:
            self.progress(f"Protecting {self.folder.name}", len(finished) / len(probes))
            finished.append(result)

        results = self._protect(inputs, self.folder / "outputs", {}, self.seed, on_result=count)
        by_input = {each.input: each for each in results}
        return [_output(probe, by_input[link]) for link, probe in staged.items()]

    def _protect(
        self, source: Path, output: Path, options: Mapping[str, object], seed: int, **settings: Any
    ) -> list[Result]:
        return privkit.protect(
            source,
            output,
            kind=Kind.SILHOUETTES,
            others="gait",
            options={"gait": {**self.options, **options}},
            keep_failed=True,
            seed=seed,
            **{**self.settings, **settings},
        ).results

    def _cropped(self, entry: Entry, name: str) -> Entry:
        if self.frames is None:
            return entry
        planes = np.stack([frame.pixels[..., 0] for frame in privkit.read_sequence(entry.path)])
        path = self.folder / "cropped" / f"{name}.npy"
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, middle_frames(planes[planes.max(axis=(1, 2)) > 127], self.frames))
        return replace(entry, path=path, whole=entry.path)


def _output(probe: Probe, result: Result) -> Output:
    if not (path := result.output or result.failed_output):
        raise PrivkitError(f"{probe.source.path}: {result.verdict}")
    return Output(probe, Path(path), bool(result.output))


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
