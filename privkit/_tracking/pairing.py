"""Which find on a key frame is which person from before, and whether that is beyond doubt."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from privkit._tracking.looks import Look, distances
from privkit._tracking.paths import Path, iou, overlap
from privkit._tracking.views import Floats

_PAIRED_FROM = 0.15
_AGREED_FROM = 0.35
_CROSSING_FROM = 0.5
_IN_STEP_FROM = 0.6
# Distances between looks: for one person, for one whom the flow plainly followed both ways, and
# the lead that tells two people apart.
_SAME_LOOK, _CHANGED_LOOK = 24, 45
_LEAD, _LEAD_RATIO = 8, 1.5
# A step that changes a box this much more than the others hides a cut.
_JOLT_RATIO, _JOLT_LEVELS = 2.5, 8


@dataclass(frozen=True, eq=False)
class Lead:
    """A known person carried forwards, or a find carried backwards, through the same frames."""

    path: Path
    look: Look
    is_doubtful: bool
    """Then it is most often a second box on someone, and no rival of theirs."""
    coasting: Floats | None = None
    """For a known person, where their last speed would have taken them."""
    is_jolted: bool = False
    earlier_looks: Sequence[Look] = ()
    rival_looks: Sequence[Look] = ()
    """Of those whom they crossed while they were not found."""


@dataclass(frozen=True)
class Pairing:
    pairs: dict[int, int]
    """From a find to a known person, both by their place in the lists."""
    sure: set[int]
    """The finds whose pair is beyond doubt."""
    near: dict[int, set[int]]
    """For each find, the known people whom it might be."""


def pair(known: Sequence[Lead], finds: Sequence[Lead]) -> Pairing:
    if not (known and finds):
        return Pairing({}, set(), {new: set() for new in range(len(finds))})
    old, new = (np.array([each.path.boxes for each in side]) for side in (known, finds))
    coasting = np.array([each.coasting for each in known])
    agreements = iou(old[:, None], new)
    signs = [agreements[..., 0], agreements[..., -1], iou(coasting[:, None], new[:, -1])]
    fit = np.max(signs, axis=0)
    apart = distances([each.look for each in known], [each.look for each in finds])
    worth = (fit + np.mean(signs, axis=0)) / (1 + apart / _SAME_LOOK) * (fit >= _PAIRED_FROM)
    rows, columns = linear_sum_assignment(worth, maximize=True)
    pairs = {int(j): int(i) for i, j in zip(rows, columns, strict=True) if worth[i, j]}

    meets = (overlap(old[:, None], new).max(axis=2) >= _CROSSING_FROM) | (fit >= _AGREED_FROM)
    old_crossings, new_crossings = _crossings(old), _crossings(new)

    real_old, real_new = (~np.array([each.is_doubtful for each in side]) for side in (known, finds))

    def is_sure(i: int, j: int) -> bool:
        rivals = [
            *np.delete(apart[:, j], i)[np.delete((meets[:, j] | old_crossings[i]) & real_old, i)],
            *np.delete(apart[i], j)[np.delete((meets[i] | new_crossings[j]) & real_new, j)],
            *(look.distance(finds[j].look) for look in known[i].rival_looks),
        ]
        clear_from = max(apart[i, j] + _LEAD, apart[i, j] * _LEAD_RATIO)
        is_plain = not rivals and overlap(old[i], new[j]).min() >= _IN_STEP_FROM
        return (
            (is_plain or fit[i, j] >= _AGREED_FROM)
            and apart[i, j] <= (_CHANGED_LOOK if is_plain else _SAME_LOOK)
            and all(
                each.distance(finds[j].look) <= _CHANGED_LOOK for each in known[i].earlier_looks
            )
            and min(rivals, default=np.inf) >= clear_from
            # Someone who passes in front changes a box as suddenly as a cut does.
            and (not known[i].is_jolted or bool((old_crossings[i] & real_old).any()))
        )

    near = {j: set(np.flatnonzero(meets[:, j]).tolist()) for j in range(len(finds))}
    for j, i in pairs.items():
        near[j] |= {i, *np.flatnonzero(old_crossings[i]).tolist()}
    return Pairing(pairs, {j for j, i in pairs.items() if is_sure(i, j)}, near)


def is_alike(first: Look, second: Look) -> bool:
    return first.distance(second) <= _SAME_LOOK


def crossed_by(place: int, leads: Sequence[Lead]) -> list[Look]:
    """The looks of those whose paths cross that of the one at this place."""
    crossing = _crossings(np.array([each.path.boxes for each in leads]))[place]
    return [each.look for each, crosses in zip(leads, crossing, strict=True) if crosses]


def _crossings(paths: Floats) -> NDArray[np.bool_]:
    """For each two paths, whether one passes behind the other."""
    crossing = overlap(paths[:, None], paths).max(axis=2) >= _CROSSING_FROM
    return np.asarray(crossing & ~np.eye(len(paths), dtype=bool))


def is_jolted(path: Path, usual: float | None) -> bool:
    if not len(path.changes):
        return False
    changes = np.sort(path.changes)
    others = [*changes[:-1], *([] if usual is None else [usual])]
    return bool(changes[-1] > _JOLT_RATIO * np.median(others or [_JOLT_LEVELS]) + _JOLT_LEVELS)
