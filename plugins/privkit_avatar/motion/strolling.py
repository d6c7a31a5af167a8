"""A walk of the stand-in's own, along the person's path. None of their joints is read."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from privkit import CoarsePath
from privkit_avatar.joints import SIDES
from privkit_avatar.motion.expression import Expression
from privkit_avatar.motion.gestures import relaxed
from privkit_avatar.motion.rig import Pose, skeleton_of
from privkit_avatar.vectors import DOWN, Floats, frame

# In metres: the stand-in from the ground to the top of its head, and to its hips.
_STATURE, _HIP_HEIGHT = 1.68, 0.83
_TURNING_SECONDS = 0.2


def strolling(path: CoarsePath, fps: float, rng: np.random.Generator) -> list[Pose]:
    """`rng` draws the style: the time of a stride, the swing of legs and arms, and the height."""
    stride, legs, arms, height = rng.uniform((0.98, 0.3, 0.15, 0.94), (1.2, 0.42, 0.42, 1.06))
    vigour, heading = (
        gaussian_filter1d(each, _TURNING_SECONDS * fps)
        for each in (path.is_moving.astype(float), np.radians(path.heading))
    )
    phase = 2 * np.pi * (rng.random() + np.cumsum(vigour) / (stride * fps))
    left = np.column_stack([np.cos(heading), 0 * heading, -np.sin(heading)])
    body = frame(left, -DOWN + 0 * left)
    swing, effort = phase[:, None, None] + np.pi * (SIDES > 0), vigour[:, None, None]

    def hanging(forwards: Floats, outwards: float = 0) -> Floats:
        across, ahead = body[:, None, 0], body[:, None, 2]
        return np.asarray(
            np.cos(forwards) * DOWN + np.sin(forwards) * ahead + outwards * SIDES * across
        )

    thigh, arm = effort * (0.1 + legs * np.cos(swing)), -effort * arms * np.cos(swing)
    knee = effort * (0.12 + 0.9 * np.exp(2.4 * (np.cos(swing - 1.46 * np.pi) - 1)))
    bones = [hanging(arm, 0.14), hanging(arm + 0.3, 0.06), hanging(thigh), hanging(thigh - knee)]
    limbs = np.stack([*bones, hanging(np.pi / 2 + 0.6 * (thigh - knee))], axis=1)
    joints = skeleton_of(body, body, body, body[:, 1], limbs)
    gestures, sizes = relaxed(limbs[:, 1], body[:, None, 2]), height * path.size / _STATURE
    places = path.feet - _HIP_HEIGHT * sizes[:, None] * DOWN[:2]
    return [
        Pose(own, axes, axes, axes, gesture, Expression(), place, size)
        for own, axes, gesture, place, size in zip(
            joints, body, gestures, places, sizes, strict=True
        )
    ]
