"""A stretch of readings as smooth directions. No length of the person's is among them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from privkit import Box
from privkit_avatar import joints as j
from privkit_avatar.motion import timeline
from privkit_avatar.motion.expression import Expression, expressions_from, measures_of
from privkit_avatar.motion.gestures import gesture_of, relaxed
from privkit_avatar.motion.reading import Reading
from privkit_avatar.motion.sides import unmixed
from privkit_avatar.vectors import DOWN, Floats, cross, frame, length, ramp, square_to, unit

# In seconds: how long a hand or a face that cannot be read keeps its last shape.
_HELD = 0.35
# The pose model leans every trunk and limb a little towards the camera or away.
_DEPTH_NOISE = np.array([0.45, 0.9, 0.25])
# In lengths of the trunk, for the bones of `Stances.limbs`.
_USUAL_BONES = np.array([0.54, 0.48, 0.72, 0.7, 0.3])[:, None, None]
_MESH_EARS = [454, 234]


@dataclass(frozen=True, eq=False)
class Stances:
    """Each array has a row for each frame. Pairs are left and right."""

    hips: Floats
    """A 3x3 frame, like `chest` and `head`."""
    chest: Floats
    head: Floats
    neck: Floats
    limbs: Floats
    """A pair each for the upper arms, forearms, thighs, shins and feet."""
    gestures: Floats
    expressions: Floats
    joints: Floats
    """In the picture. They only say where the stand-in goes, and how large it is."""
    in_view: Floats


def stances_of(readings: Sequence[Reading | None], boxes: Sequence[Box], fps: float) -> Stances:
    """A frame without a reading takes its pose from its neighbours, and its place from its box."""
    known = np.array([each is not None for each in readings])
    first = next(filter(None, readings))
    every = [each or first for each in readings]
    corners = timeline.lively(np.array(boxes, float), 0.2, fps, 1e3)
    middles = np.c_[(corners[:, :2] + corners[:, 2:]) / 2, np.zeros(len(boxes))][:, None]
    joints = timeline.filled(np.array([_joints(each) for each in every]) - middles, known) + middles
    in_view = timeline.filled(np.array([each.body.visibility for each in every], float), known)
    order, frames = unmixed(joints, fps), np.arange(len(joints))[:, None]
    joints, in_view = joints[frames, order], in_view[frames, order]

    def between(start: Sequence[int], end: Sequence[int]) -> Floats:
        return unit(joints[:, end].mean(axis=1) - joints[:, start].mean(axis=1))

    def steady(directions: Floats) -> Floats:
        return unit(timeline.calm(directions, 0.2, fps))

    up = steady(_flatter(between(j.HIPS, j.SHOULDERS), _DEPTH_NOISE[0]))
    chest = frame(steady(between(j.SHOULDERS[1:], j.SHOULDERS[:1])), up)
    hips = frame(steady(between(j.HIPS[1:], j.HIPS[:1]) + 0.7 * chest[:, 0]), up)
    neck = steady(_flatter(between(j.SHOULDERS, j.EARS), _DEPTH_NOISE[1]) + 0.5 * up)
    limbs = unit(timeline.lively(_limbs(joints, in_view, hips), 0.08, fps, 0.3))
    head, expressions = _head(readings, joints, neck, fps)
    gestures = _gestures(readings, joints, limbs[:, 1], chest, fps)
    return Stances(hips, chest, head, neck, limbs, gestures, expressions, joints, in_view)


def _joints(reading: Reading) -> Floats:
    """The hand and face models know better than the pose where wrists and ears are."""
    joints = reading.body.points.astype(float)
    for wrist, hand in zip(j.WRISTS, reading.hands, strict=True):
        if hand:
            joints[wrist, :2] = hand.points[0, :2]
    if reading.mesh:
        joints[j.EARS, :2] = reading.mesh.points[_MESH_EARS, :2]
    return joints


def _flatter(directions: Floats, noise: float) -> Floats:
    depth = directions[..., 2:]
    sure = np.sign(depth) * ramp(np.abs(depth), noise, 1)
    return np.concatenate([unit(directions[..., :2]) * np.sqrt(1 - sure**2), sure], axis=-1)


def _limbs(joints: Floats, in_view: Floats, hips: Floats) -> Floats:
    starts = [j.SHOULDERS, j.ELBOWS, j.HIPS, j.KNEES, j.HEELS]
    ends = [j.ELBOWS, j.WRISTS, j.KNEES, j.ANKLES, j.TOES]
    bones = joints[:, ends] - joints[:, starts]
    # A limb that shows at its usual length does not point at the camera, whatever the model says.
    trunk = length((joints[:, j.SHOULDERS] - joints[:, j.HIPS]).mean(axis=1)[:, None, None, :2])
    flat = length(bones[..., :2])
    bones[..., 2:] *= ramp(flat / (_USUAL_BONES * trunk + 1e-9), 0.95, 0.65)
    limbs = _flatter(unit(bones), _DEPTH_NOISE[2])
    # The model makes up what it cannot see, and a hanging limb is the least odd guess. From the
    # side it reads the further limb well, although it calls that one hidden.
    seen = in_view[:, ends[:4], None]
    seen = ramp(seen + np.abs(hips[:, None, None, 0, 2:]) * seen[:, :, ::-1], 0.15, 0.6)
    limbs[:, :4] = unit(seen * limbs[:, :4] + (1 - seen) * unit(0.25 * limbs[:, :4] + DOWN))
    # A foot is a few pixels long, so it leans on the way that the hips face.
    limbs[:, 4] = square_to(limbs[:, 4] + 0.8 * hips[:, None, 2], unit(limbs[:, 3] + DOWN))
    return unit(limbs)


def _head(
    readings: Sequence[Reading | None], joints: Floats, neck: Floats, fps: float
) -> tuple[Floats, Floats]:
    left = unit(joints[:, j.EARS[0]] - joints[:, j.EARS[1]])
    ahead = unit(joints[:, j.EYES].mean(axis=1) - joints[:, j.EARS].mean(axis=1))
    axes = timeline.calm(np.stack([left, unit(cross(ahead, left) + 1.2 * neck)], 1), 0.25, fps)
    expressions = np.zeros((len(joints), len(Expression())))
    if meshes := {at: each.mesh for at, each in enumerate(readings) if each and each.mesh}:
        known = np.isin(np.arange(len(joints)), list(meshes))
        read = axes.copy()
        read[known] = [unit(each.to_picture.T[:2, :3]) * [[1], [-1]] for each in meshes.values()]
        expressions[known] = expressions_from(np.array([*map(measures_of, meshes.values())]))
        axes = timeline.lively(_held(read, known, axes, fps), 0.1, fps, 0.15)
        expressions = _held(expressions, known, np.zeros(1), fps)
        expressions = timeline.lively(expressions[..., None], 0.05, fps, 0.15)[..., 0]
    return frame(axes[:, 0], axes[:, 1]), expressions


def _gestures(
    readings: Sequence[Reading | None], joints: Floats, forearms: Floats, chest: Floats, fps: float
) -> Floats:
    knuckles = (joints[:, j.INDEXES] + joints[:, j.PINKIES]) / 2 - joints[:, j.WRISTS]
    along = unit(timeline.calm(unit(knuckles), 0.1, fps) + 1.5 * forearms)
    # The thumb leads when an arm hangs, and is on top when it is raised.
    gestures = relaxed(along, cross(along, chest[:, None, 0]) - 0.4 * j.SIDES * chest[:, None, 0])
    for side in range(2):
        hands = {
            at: hand for at, each in enumerate(readings) if each and (hand := each.hands[side])
        }
        if hands:
            known, read = np.isin(np.arange(len(joints)), list(hands)), gestures[:, side].copy()
            read[known] = [gesture_of(hand) for hand in hands.values()]
            gestures[:, side] = _held(read, known, gestures[:, side], fps)
    return unit(timeline.lively(gestures, 0.06, fps, 0.25))


def _held(read: Floats, known: NDArray[np.bool_], otherwise: Floats, fps: float) -> Floats:
    """What was read bridges short gaps, and in long ones fades into `otherwise`."""
    weight = ramp(distance_transform_edt(~known) / fps, _HELD, _HELD / 2)
    weight = weight.reshape(-1, *[1] * (read.ndim - 1))
    return weight * timeline.filled(read, known) + (1 - weight) * otherwise
