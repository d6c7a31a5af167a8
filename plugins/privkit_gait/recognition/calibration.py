"""The similarity from which two walks count as one person's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_curve

from privkit_gait.silhouettes.alignment import Floats

FEWEST_SUBJECTS = 5
_MOST_PROBES = 2000
_WORST_EQUAL_ERROR = 1 / 3


@dataclass(frozen=True)
class Calibration:
    threshold: float
    """Where false matches and missed matches are equally common."""
    typical: float
    """The median similarity of a walk to the nearest other walk of its own subject."""


def calibrate(embeddings: Floats, subjects: Sequence[str]) -> Calibration | None:
    """None where the labels are too few, or do not seem to stand for people.

    Each walk is compared with every subject's nearest walk, which is one in the same view.
    """
    labels, counts = np.unique(subjects, return_inverse=True, return_counts=True)[1:]
    if np.sum(counts > 1) < FEWEST_SUBJECTS:
        return None
    order = np.argsort(labels, kind="stable")
    embeddings, labels, starts = embeddings[order], labels[order], counts.cumsum() - counts
    probes = np.flatnonzero(counts[labels] > 1)
    probes = probes[:: 1 + len(probes) // _MOST_PROBES]
    nearest = np.empty((len(probes), len(counts)))
    for row, probe in zip(nearest, probes, strict=True):
        similarities = embeddings @ embeddings[probe]
        similarities[probe] = -1
        row[:] = np.maximum.reduceat(similarities, starts)
    is_own = labels[probes, None] == np.arange(len(counts))
    false, true, levels = roc_curve(is_own.ravel(), nearest.ravel(), drop_intermediate=False)
    # The first level past the balance, so that a gap between the two kinds gives its low end.
    balance = int(np.argmax(false > 1 - true))
    if 1 - true[balance] > _WORST_EQUAL_ERROR:
        return None
    return Calibration(float(levels[balance]), float(np.median(nearest[is_own])))
