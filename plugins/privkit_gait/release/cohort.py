"""Protects every walk of a cohort, and does so again as an attacker would."""

import io
import pickle
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

import privkit
from privkit import Dataset, Kind, PrivkitError, Progress
from privkit_gait.release.attack import Outcome, Summary, attack, summary_of
from privkit_gait.roles import JUDGE, VIEW_FINDER
from privkit_gait.silhouettes.alignment import (
    HEIGHT,
    Masks,
    is_aligned,
    masks_of,
    middle,
    to_canvas,
)
from privkit_gait.silhouettes.figure import shows_two

# For each subject and round, the attacker makes this many outputs of their own.
_OWN_OUTPUTS = 6


@dataclass
class Cohort:
    dataset: Dataset
    options: Mapping[str, object]
    models: Mapping[str, Any]
    rng: np.random.Generator
    withheld: dict[Path, str] = field(default_factory=dict)
    _released: dict[str, dict[Path, Summary]] = field(default_factory=dict)
    _views: dict[Path, float] = field(default_factory=dict)

    def protect(
        self, places: Mapping[Path, Path], progress: Progress
    ) -> Iterator[tuple[Path, bytes]]:
        """The files of the release, in the order of their new names."""
        subjects = {path: name for name, paths in self.dataset.subjects.items() for path in paths}
        seeds = {path: self._seed() for path in subjects}
        for done, path in enumerate(sorted(places, key=places.__getitem__)):
            progress("Protecting walks", done / len(places))
            try:
                walk = self._protected(_aligned_frames(path), seeds[path], audit=True)
            except privkit.ModelError:
                raise
            except PrivkitError as error:
                self.withheld[path] = str(error).removeprefix(f"{path}: ")
                continue
            self._released.setdefault(subjects[path], {})[path] = self._summary(
                subjects[path], walk
            )
            self._views[path] = self._view(walk)
            yield places[path], _as_file(walk, places[path].suffix)

    def attacked(self, progress: Progress) -> Outcome | None:
        """Half of a subject's recordings are the attacker's, and then the other half.

        None if fewer than two subjects have two recordings.
        """
        # Dealt out in the order of their views, so that each half has every view.
        piles = {
            name: sorted(own, key=lambda path: (self._views[path], path))
            for name, own in sorted(self._released.items())
            if len(own) > 1
        }
        if len(piles) < 2:
            return None
        rounds = []
        for half in (0, 1):
            own: list[Summary] = []
            for done, (name, paths) in enumerate(piles.items()):
                progress("Attacking the release", (half + done / len(piles)) / 2)
                own += self._own_outputs(name, paths[half::2])
            released = [
                self._released[n][p] for n, paths in piles.items() for p in paths[1 - half :: 2]
            ]
            rounds.append((own, released))
        return attack(rounds)

    def _own_outputs(self, subject: str, paths: Sequence[Path]) -> Iterator[Summary]:
        for row in range(max(_OWN_OUTPUTS, len(paths))):
            walk = _aligned_frames(paths[row % len(paths)])
            yield self._summary(subject, self._protected(walk, self._seed(), audit=False))

    def _seed(self) -> int:
        return int(self.rng.integers(2**62))

    def _view(self, walk: Masks) -> float:
        finder = privkit.load_backends(**self.models).get(VIEW_FINDER)
        return finder.azimuth(torch.tensor(walk[..., middle(walk.shape[2])]).float())

    def _protected(self, frames: Masks, seed: int, *, audit: bool) -> Masks:
        output, result = privkit.protect_array(
            frames,
            kind=Kind.SILHOUETTES,
            others="gait",
            options={"gait": self.options},
            seed=seed,
            audit=audit,
            **self.models,
        )
        if output is None:
            raise PrivkitError(" ".join([result.verdict, *result.notices]))
        return np.asarray(output > 0)

    def _summary(self, subject: str, walk: Masks) -> Summary:
        judge = privkit.load_backends(**self.models).get(JUDGE)
        return summary_of(subject, walk[..., middle(walk.shape[2])], judge)


def _aligned_frames(path: Path) -> Masks:
    """Aligning drops path and height, which raw frames would give away."""
    clip = privkit.read_sequence(path)
    if shows_two(masks_of(clip)):
        raise PrivkitError("The frames show two figures.")
    masks = (mask for mask in masks_of(clip) if mask.any())
    return np.array(
        list(masks) if is_aligned(clip) else [to_canvas(each, HEIGHT)[0] > 0.5 for each in masks]
    )


def _as_file(walk: Masks, suffix: str) -> bytes:
    if suffix == ".pkl":
        return pickle.dumps(walk * np.uint8(255), protocol=4)
    file = io.BytesIO()
    np.save(file, walk * np.uint8(255))
    return file.getvalue()
