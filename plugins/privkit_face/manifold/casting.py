"""Which synthetic faces would suit a person, sit well in their head, and not look like them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from privkit_face.blend.matching import MIRRORING, Traits, misfits, unlikeness
from privkit_face.head import Floats

Pick = tuple[int, bool]
"""An entry, and whether to mirror it."""

# A manifold's widest directions hold sex, age and origin. The rest hold identity.
_BROADEST, _BROAD = 3, 10
# What one standard deviation in those traits is worth, against the root of the misfit.
_TRAITS_WEIGHT = 7.0
# How many of the best fits are looked at, and how many of those, the furthest, are drawn among.
_BY_TRAITS, _BY_POSE_ALONE = (6, 5), (60, 12)
_RESERVE, _SPARES = 30, 3


class Resemblance(NamedTuple):
    """For each face on offer, in standard deviations."""

    in_traits: Floats
    in_identity: Floats


def resemblance(offered: Floats, own: Floats) -> Resemblance:
    mean = offered.mean(axis=0)
    directions = np.linalg.svd(offered - mean, full_matrices=False)[2]
    theirs, ours = (offered - mean) @ directions.T, directions @ (own - mean)

    def along(part: slice) -> Floats:
        alike = theirs[:, part] @ ours[part] / (np.linalg.norm(theirs[:, part], axis=1) + 1e-9)
        return np.asarray((alike - alike.mean()) / (alike.std() + 1e-9))

    return Resemblance(
        (along(np.s_[:_BROADEST]) + along(np.s_[:_BROAD])) / 2, along(np.s_[_BROAD:])
    )


def suitable(
    old: Traits, offered: Sequence[Traits], alike: Sequence[Resemblance]
) -> tuple[list[Pick], list[Pick]]:
    """Those to draw among, and some that fit less well and hide more, in case those fail.

    `alike` has an entry for each model that looked at the person. Being far comes last, since the
    furthest face of all is one of another sex, age and origin.
    """
    fits = np.array([each.fit for each in offered])
    both = np.stack([misfits(old, fits), misfits(old, fits * MIRRORING)])
    costs, away = np.sqrt(both.min(axis=0)), unlikeness(old, offered)
    if alike:
        in_traits, in_identity = np.mean(alike, axis=0)
        costs, away = costs - _TRAITS_WEIGHT * in_traits, -in_identity
    order = np.argsort(costs, kind="stable")

    def furthest(rows: NDArray[np.intp], count: int) -> list[Pick]:
        far = rows[np.argsort(-away[rows], kind="stable")[:count]]
        return [(int(row), bool(both[:, row].argmin())) for row in far]

    looked_at, drawn_among = _BY_TRAITS if alike else _BY_POSE_ALONE
    return furthest(order[:looked_at], drawn_among), furthest(order[looked_at:_RESERVE], _SPARES)


def around_the_furthest(
    picks: list[Pick],
    distances: NDArray[np.float32],
    between: Callable[[int], NDArray[np.float32]],
    sphere: float,
) -> Iterator[Pick]:
    """The paper's rule. First those in a sphere around the most dissimilar, in the given order.

    Then the rest, furthest first. `between` gives all entries' distances from one of them.
    """
    rows = [index for index, _ in picks]
    away = distances[rows]
    from_furthest = between(rows[int(away.argmax())])[rows]
    is_inside = (from_furthest <= np.quantile(from_furthest, sphere)) & (away >= np.median(away))
    rest = np.argsort(-away, kind="stable")
    return (picks[at] for at in (*np.flatnonzero(is_inside), *rest[~is_inside[rest]]))
