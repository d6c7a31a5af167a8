"""Whose walk a sequence is pulled towards."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

from privkit import Clip, PrivkitError, Task, read_sequence
from privkit_gait.manifold import manifold
from privkit_gait.options import GaitOptions
from privkit_gait.roles import SURROGATE, VIEW_FINDER
from privkit_gait.silhouettes.alignment import canvases_of
from privkit_gait.walker.aligned_walk import walk_of
from privkit_gait.walker.traits import Traits

Target: TypeAlias = Callable[[Tensor], list[Tensor]]
"""For a stretch of the source: the target's walk and, to scatter, a second walker's.

All are (frames, 64, 44).
"""

_CANDIDATES = 12
_MOST_FRAMES_READ = 120


def choose_target(task: Task, options: GaitOptions, named: Clip | None) -> Target:
    if named and not task.attempt:
        walk = _opening(named)
        return lambda source: [walk]
    is_shared = options.same_target_per_subject and not task.attempt
    if task.attempt and (named or options.same_target_per_subject):
        task.notice("The first target failed the audit, so a walker of its own took its place.")
    rng = task.subject_rng if is_shared else task.rng
    if options.scattering(task.attempt):
        # From all walkers: the far ones are the same in the attacker's run.
        walkers = [manifold()[index] for index in rng.permutation(len(manifold()))[:2]]
    else:
        source = _first_of_subject(task) if is_shared else _opening(task.clip)
        walkers = [_far_walker(task, source, rng)]
    finder = task.backends.get(VIEW_FINDER)
    # The view is found again for each stretch, as people turn.
    return lambda source: [
        walk_of(each, finder.azimuth(source), task.rng, cycles=1) for each in walkers
    ]


def _far_walker(task: Task, source: Tensor, rng: np.random.Generator) -> Traits:
    """At random among the far ones: always taking the farthest would point back at the source."""
    azimuth = task.backends.get(VIEW_FINDER).azimuth(source)
    candidates: list[Traits] = [
        manifold()[index] for index in rng.permutation(len(manifold()))[:_CANDIDATES]
    ]
    walks = torch.stack([walk_of(traits, azimuth, rng) for traits in candidates])
    similarities = torch.stack(
        [
            surrogate.embed(walks) @ surrogate.embed(source[None])[0]
            for surrogate in task.backends.all(SURROGATE).values()
        ]
    )
    farthest_first: list[int] = similarities.sum(dim=0).argsort().tolist()
    return candidates[farthest_first[int(rng.integers(_CANDIDATES // 3))]]


def _first_of_subject(task: Task) -> Tensor:
    for path in task.dataset.subjects[task.subject] if task.dataset and task.subject else ():
        with suppress(PrivkitError):
            return _opening(read_sequence(path))
    return _opening(task.clip)


def _opening(clip: Clip) -> Tensor:
    return torch.tensor(canvases_of(clip)[:_MOST_FRAMES_READ] > 0.5).float()
