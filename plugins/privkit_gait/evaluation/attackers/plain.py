"""An attacker with no network, who measures what anyone could with a ruler and a stopwatch."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from privkit_gait.evaluation.attackers.material import Material, Seen
from privkit_gait.silhouettes import measures
from privkit_gait.silhouettes.alignment import HEIGHT

_BANDS = 8
# Keeps a measure that happens not to vary within subjects from deciding alone.
_LEAST_SHARE_OF_SPREAD = 0.05


def plain_measures(seen: Seen, *, with_body: bool) -> list[float]:
    walk = torch.tensor(seen.frames).float()
    found = [measures.cadence(walk), measures.stride_width(walk), float(measures.trunk_lean(walk))]
    if with_body:
        widths = walk.sum(dim=2).unflatten(1, (_BANDS, HEIGHT // _BANDS)).mean(dim=2)
        found += [seen.stature, *widths.mean(dim=0).tolist(), *widths.std(0, correction=0).tolist()]
    return found


def identify(material: Material, walks: Sequence[Seen], *, with_body: bool) -> list[str]:
    """The nearest subject in the walk's view, each measure weighed by how steady it is.

    The attacker's own protected copies show which of the measures privkit moves.
    """
    known = [*material.enrolled, *(each.after for each in material.reprotected)]
    table = np.array([plain_measures(each, with_body=with_body) for each in known])
    subjects, views = np.array([(each.walk.subject, each.walk.view) for each in known]).T
    named = []
    for seen in walks:
        in_view = views == seen.walk.view
        names, centres, scale = _by_subject(table[in_view], subjects[in_view])
        offsets = (centres - plain_measures(seen, with_body=with_body)) / scale
        named.append(str(names[np.abs(offsets).sum(axis=1).argmin()]))
    return named


def _by_subject(
    table: NDArray[np.float64], subjects: NDArray[np.str_]
) -> tuple[NDArray[np.str_], NDArray[np.float64], NDArray[np.float64]]:
    names, rows = np.unique(subjects, return_inverse=True)
    centres = np.stack([np.median(table[rows == row], axis=0) for row in range(len(names))])
    within = np.abs(table - centres[rows]).mean(axis=0)
    return names, centres, within + _LEAST_SHARE_OF_SPREAD * table.std(axis=0) + 1e-9
