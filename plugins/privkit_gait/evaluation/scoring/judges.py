"""The recognizers that an evaluation trusts, by the names that its tables give them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

import privkit
from privkit import Backends, Progress
from privkit_gait.manifold import manifold
from privkit_gait.roles import AUDITOR, SURROGATE, Recognizer
from privkit_gait.walker.aligned_walk import walk_of

TAKES_PART = " (takes part)"
SHIPPED = ("gait-profile", "gait-motion", "gait-gei")


def load_judges(
    names: Sequence[str], settings: Mapping[str, Any], progress: Progress
) -> dict[str, Recognizer]:
    makers: Backends = privkit.load_backends(progress=progress, **settings)
    # Told by what they compute, so that a copy under another name is known.
    walk = walk_of(manifold()[0], 90, np.random.default_rng(0))[None]
    taking_part = [
        each.embed(walk) for each in (makers.get(AUDITOR), *makers.all(SURROGATE).values())
    ]
    judges = {}
    for name in names:
        # A path stays one file's, even with a comma in it.
        given = Path(name) if Path(name).is_file() else [name]
        own: Mapping[str, Any] = {**settings, "use": {AUDITOR.name: given}}
        judge = privkit.load_backends(progress=progress, **own).get(AUDITOR)
        seen = judge.embed(walk)
        judges[name + TAKES_PART * any(_is_same(seen, each) for each in taking_part)] = judge
    return judges


def _is_same(first: Tensor, second: Tensor) -> bool:
    return first.shape == second.shape and bool(first.allclose(second, atol=1e-4))
