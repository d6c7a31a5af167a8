"""Which parts of a stand-in are behind something, such as a desk or a sign."""

import numpy as np
from numpy.typing import NDArray

from privkit import Box
from privkit_avatar import joints as j
from privkit_avatar.motion import rig, timeline
from privkit_avatar.motion.trust import CoarseMask
from privkit_avatar.vectors import Floats

_STEPS = 14
_PERSON_CHAIN = np.array([j.EARS, j.SHOULDERS, j.HIPS, j.KNEES, j.ANKLES])
_OWN_CHAIN = [rig.EARS, rig.SHOULDERS, rig.HIPS, rig.KNEES, rig.ANKLES]
# In metres from where anyone shows. A stretch is hidden if any of it is as far as the second.
_OFF, _SURELY_OFF = 0.015, 0.11


def places_on(pose: rig.Pose) -> Floats:
    """In the picture: a row of places from the head down to each foot."""
    return _along(pose.in_picture(pose.joints[_OWN_CHAIN]))


def hidden_places(
    joints: Floats, poses: list[rig.Pose], showing: list[CoarseMask], bounds: Box, fps: float
) -> NDArray[np.bool_]:
    """For each frame, a flag for each of `places_on`: whether the person was hidden there."""
    flags = []
    for own, pose, mask in zip(joints, poses, showing, strict=True):
        places = _along(own[_PERSON_CHAIN, :2])
        is_inside = np.asarray(((places >= 0) & (places <= bounds[2:])).all(axis=2))
        distances = mask.distances(places.reshape(-1, 2)).reshape(2, -1) / pose.size
        hidden = np.zeros_like(is_inside)
        for side, row in enumerate(distances):
            for part in timeline.stretches(row > _OFF):
                hidden[side, part] = (row[part] * is_inside[side, part]).max() > _SURELY_OFF
        flags.append(hidden)
    return timeline.median(np.array(flags, float), 0.3 * fps) > 0.5


def _along(chain: Floats) -> Floats:
    """The head and the trunk are judged near their middle, since their sides may be loose."""
    middles = chain.mean(axis=1, keepdims=True)
    chain = middles + (chain - middles) * np.array([0, 0.3, 1, 1, 1])[:, None, None]
    steps = np.linspace(chain[:-1], chain[1:], _STEPS, endpoint=False)
    return np.asarray(steps.transpose(2, 1, 0, 3).reshape(2, -1, 2))
