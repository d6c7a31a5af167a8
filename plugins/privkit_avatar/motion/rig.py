"""The stand-in's own skeleton, posed by a person's stances and fitted into their place."""

from dataclasses import dataclass

import numpy as np

from privkit import Box
from privkit_avatar import joints as j
from privkit_avatar.motion import timeline
from privkit_avatar.motion.expression import Expression
from privkit_avatar.motion.stances import Stances
from privkit_avatar.vectors import Floats, dot, length, ramp, square_to, unit

# In metres, and the same for everyone.
TRUNK, NECK = 0.51, 0.2
_HALF_SHOULDERS, _HALF_HIPS, _HALF_HEAD = 0.16, 0.078, 0.078
_UPPER_ARM, _FOREARM, _THIGH, _SHIN, _FOOT = 0.28, 0.25, 0.39, 0.38, 0.17

EARS, SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES, TOES = range(8)
"""The rows of `Pose.joints`."""
_SOURCES = np.array([j.EARS, j.SHOULDERS, j.ELBOWS, j.WRISTS, j.HIPS, j.KNEES, j.ANKLES, j.TOES])
_SAY = np.array([3, 2, 0.5, 0.2, 1, 1, 2, 0.2])[:, None, None]


@dataclass(frozen=True, eq=False)
class Pose:
    """One frame's stand-in. Its hips are at the origin."""

    joints: Floats
    """Shape (8, 2, 3): pairs, left and right."""
    hips: Floats
    chest: Floats
    head: Floats
    gestures: Floats
    expression: Expression
    place: Floats
    """Where the origin is in the picture."""
    size: float
    """In pixels for each metre."""

    def in_picture(self, points: Floats) -> Floats:
        return points[..., :2] * self.size + self.place


def poses_of(stances: Stances, bounds: Box, fps: float) -> list[Pose]:
    joints = skeleton_of(stances.hips, stances.chest, stances.head, stances.neck, stances.limbs)
    wanted = stances.joints[:, _SOURCES, :2]
    is_inside = ((wanted >= 0) & (wanted <= bounds[2:])).all(axis=-1, keepdims=True)
    in_view = timeline.calm(stances.in_view[:, _SOURCES, None] * is_inside, 0.2, fps)
    size, place = _fitted(joints[..., :2], wanted, _SAY * (in_view + 0.01), fps)
    reach = (wanted[:, WRISTS] - place[:, None]) / size[:, None]
    _bend_arms(joints, timeline.lively(reach, 0.08, fps, 0.04), in_view[:, WRISTS])
    _hands_to_the_front(joints, stances.chest, in_view[:, WRISTS])
    frames = stances.hips, stances.chest, stances.head, stances.gestures
    return [
        Pose(own, hips, chest, head, gestures, Expression(*expression), origin, scale.item())
        for own, hips, chest, head, gestures, expression, origin, scale in zip(
            joints, *frames, stances.expressions, place, size, strict=True
        )
    ]


def skeleton_of(hips: Floats, chest: Floats, head: Floats, neck: Floats, limbs: Floats) -> Floats:
    def pair(middle: Floats | float, frames: Floats, half: float) -> Floats:
        return np.asarray(middle + j.SIDES * half * frames[:, None, 0])

    upper_arms, forearms, thighs, shins, feet = limbs.swapaxes(0, 1)
    top = TRUNK * chest[:, None, 1]
    ears = pair(top + NECK * neck[:, None], head, _HALF_HEAD)
    arms = [pair(top, chest, _HALF_SHOULDERS), _UPPER_ARM * upper_arms, _FOREARM * forearms]
    legs = [pair(0, hips, _HALF_HIPS), _THIGH * thighs, _SHIN * shins]
    legs.append(_FOOT * feet + 0.05 * shins)
    return np.stack([ears, *np.cumsum(arms, axis=0), *np.cumsum(legs, axis=0)], axis=1)


def _fitted(own: Floats, wanted: Floats, say: Floats, fps: float) -> tuple[Floats, Floats]:
    """The size and the place that bring the stand-in's joints nearest to the person's."""

    def mean(values: Floats) -> Floats:
        return np.asarray((values * say).sum(axis=(1, 2)) / say.sum(axis=(1, 2)))

    centred = own - mean(own)[:, None, None]
    size = timeline.calm(np.abs(mean(dot(centred, wanted)) / mean(dot(centred, centred))), 0.5, fps)
    size = np.maximum(size, 1)
    return size, timeline.lively(mean(wanted) - size * mean(own), 0.08, fps, 0.1 * size)


def _bend_arms(joints: Floats, reach: Floats, in_view: Floats) -> None:
    """A bent elbow gives until the hand is where the person's was, as a sign needs.

    A straight arm keeps its own length.
    """
    shoulders, elbows, wrists = (joints[:, row] for row in (SHOULDERS, ELBOWS, WRISTS))
    straightness = dot(unit(elbows - shoulders), unit(wrists - elbows))
    share = ramp(straightness, 0.8, 0.4) * ramp(in_view, 0.2, 0.6)
    wrists[..., :2] += share * (reach - wrists[..., :2])
    along = unit(wrists - shoulders)
    span = length(wrists - shoulders).clip(0.08, _UPPER_ARM + _FOREARM)
    to_elbow = (span**2 + _UPPER_ARM**2 - _FOREARM**2) / (2 * span)
    outwards = square_to(elbows - shoulders, along) * np.sqrt(np.abs(_UPPER_ARM**2 - to_elbow**2))
    elbows[:], wrists[:] = shoulders + to_elbow * along + outwards, shoulders + span * along


def _hands_to_the_front(joints: Floats, chest: Floats, in_view: Floats) -> None:
    """A hand that was seen before the body must not sink into it. This moves no pixel."""
    top, wrists = joints[:, SHOULDERS].mean(axis=1, keepdims=True), joints[:, WRISTS]
    head = joints[:, EARS].mean(axis=1, keepdims=True)
    aside = np.abs(dot(wrists[..., :2], unit(top[..., 1::-1] * (1, -1))))
    faces_us = ramp(-chest[:, None, 2, 2:], 0.2, 0.6)
    share = ramp(aside, 0.36, 0.26) * ramp(in_view, 0.3, 0.7) * faces_us
    is_raised = ramp(dot(wrists, chest[:, None, 1]), 0.15, 0.3)
    front = is_raised * np.minimum(top, head)[..., 2:] - 0.15 - 0.07 * is_raised
    shift = share * np.minimum(0, front - wrists[..., 2:])
    joints[:, WRISTS, :, 2:] += shift
    joints[:, ELBOWS, :, 2:] += shift / 2
