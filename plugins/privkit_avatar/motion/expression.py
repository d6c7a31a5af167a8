"""A face as a few numbers that say what it does, and not how it is built."""

from typing import NamedTuple

import numpy as np

from privkit import FaceMesh
from privkit_avatar.vectors import Floats, ramp

_LIPS, _MOUTH_CORNERS = [13, 14], [291, 61]
_UPPER_LIDS, _LOWER_LIDS, _BROWS = [386, 159], [374, 145], [334, 105]
# In distances between the eyes' outer corners.
_SHUT, _OPEN = 0.025, 0.062
# The mouth's width and the brows' height: what is usual, and how far faces at rest are from that.
_USUAL, _BUILD = np.array([0.57, 0.24, 0.24]), np.array([0.06, 0.035, 0.035])


class Expression(NamedTuple):
    """Each is 0 at rest, and about 1 at its fullest."""

    open_mouth: float = 0
    smile: float = 0
    left_blink: float = 0
    right_blink: float = 0
    wide_mouth: float = 0
    left_brow: float = 0
    right_brow: float = 0


def measures_of(mesh: FaceMesh) -> Floats:
    x, y, _ = mesh.frontal.T
    gap = max(0, y[_LIPS[1]] - y[_LIPS[0]])
    lift = y[_LIPS[0]] + 0.4 * gap - y[_MOUTH_CORNERS].mean()
    lids = y[_LOWER_LIDS] - y[_UPPER_LIDS]
    return np.array([gap, lift, *lids, np.ptp(x[_MOUTH_CORNERS]), *-y[_BROWS]])


def expressions_from(measures: Floats) -> Floats:
    """For the frames of one face. What stays the same through them is its build, and is dropped."""
    gap, lift, lids, rest = measures[:, :1], measures[:, 1:2], measures[:, 2:4], measures[:, 4:]
    moved = rest - np.median(rest, axis=0).clip(_USUAL - _BUILD, _USUAL + _BUILD)
    return np.hstack(
        [
            ramp(gap, 0.015, 0.25),
            ramp(lift, 0.008, 0.06),
            ramp(lids, _OPEN, _SHUT),
            (moved / (0.12, 0.05, 0.05)).clip(-1, 1),
        ]
    )
