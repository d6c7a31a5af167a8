"""Undoes a pose model's mix-ups of left and right between frames."""

import numpy as np
from numpy.typing import NDArray

from privkit_avatar.joints import ARMS, HIPS, LEGS, PAIRS, SHOULDERS
from privkit_avatar.motion.timeline import median
from privkit_avatar.vectors import Floats, dot, length, unit

# In seconds. Nobody turns right round and back within this time.
_TURN = 1.2
# The model's own choice stands unless the other is this much nearer to the frames before.
_CLEARLY_NEARER = 0.6
_CLEARLY_OPPOSITE = -0.3


def unmixed(joints: Floats, fps: float) -> NDArray[np.intp]:
    """For each frame, the order of its joints in which left stays left."""
    order = np.tile(np.arange(joints.shape[1]), (len(joints), 1))
    across = unit(joints[:, SHOULDERS[0]] - joints[:, SHOULDERS[1]])
    is_reversed = dot(across, unit(median(across, _TURN * fps)))[:, 0] < _CLEARLY_OPPOSITE
    order[np.ix_(is_reversed, PAIRS.ravel())] = PAIRS[:, ::-1].ravel()

    flat = joints[..., :2] - joints[:, HIPS, :2].mean(axis=1, keepdims=True)
    for limbs in (LEGS, ARMS):
        for at in range(1, len(joints)):
            earlier, last, now = (flat[t, order[t, limbs]] for t in (max(0, at - 2), at - 1, at))
            expected = last + 0.5 * (last - earlier)
            own, other = (length(each - expected).sum() for each in (now, now[:, ::-1]))
            is_side_on = abs(across[at, 2]) > 0.6
            if is_side_on and other < _CLEARLY_NEARER * own:
                order[at, limbs] = order[at, limbs[:, ::-1]]
    return order
