"""An attacker who trains recognizers on privkit's outputs, until they see past the change."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from privkit_gait.evaluation.attackers.material import Material
from privkit_gait.networks.backends import NetworkRecognizer
from privkit_gait.silhouettes.alignment import Floats, Masks
from privkit_gait.silhouettes.depth import depth_of
from privkit_gait.training.corpus import Walk
from privkit_gait.training.loop import Run
from privkit_gait.training.recipes import fit_network

ARCHITECTURES = ("gei", "motion")
_COPIES_OF_A_WALK = 3
_NEAR_THE_OUTLINE = 2


def training_walks(material: Material, rng: np.random.Generator) -> list[Walk]:
    """The gallery, its protected part, and more outputs made cheaply from those.

    What privkit did to one walk is done to others, and so is its opposite.
    """
    changes: dict[str, list[Floats]] = defaultdict(list)
    for each in material.reprotected:
        if len(each.before.walk) == len(each.after.walk):
            changes[each.before.walk.view].append(_change(each.before.frames, each.after.frames))
    clean = [each.walk for each in material.enrolled]
    copies = [copy for walk in clean for copy in _copies(walk, changes[walk.view], rng)]
    return [*clean, *(each.after.walk for each in material.reprotected), *copies]


def retrained(architecture: str, walks: Sequence[Walk], run: Run) -> NetworkRecognizer:
    # A checkpoint that outlived the run could be resumed on other walks.
    with tempfile.TemporaryDirectory() as folder:
        network = fit_network(architecture, walks, replace(run, checkpoint=Path(folder, "run.pt")))
    return NetworkRecognizer(network, run.device)


def _change(before: Masks, after: Masks) -> Floats:
    """How far the outline moved outwards, wherever it passes."""
    depths = depth_of(before)
    near = np.abs(depths) < _NEAR_THE_OUTLINE
    moved = ((depth_of(after) - depths) * near).sum(axis=0) / near.sum(axis=0).clip(min=1)
    return np.asarray(moved, np.float32)


def _copies(walk: Walk, changes: Sequence[Floats], rng: np.random.Generator) -> Iterator[Walk]:
    depths = depth_of(walk.frames())
    for index in rng.permutation(len(changes))[:_COPIES_OF_A_WALK]:
        yield Walk.of(walk.subject, walk.view, depths + rng.choice([1, 1, -1]) * changes[index] > 0)
