"""The trunk and the limbs. They are the clothes themselves, with no body underneath."""

from collections.abc import Iterator

import numpy as np

from privkit_avatar.figure.lofts import Loft, bent, ellipsoid, loft, rod, tube, upright
from privkit_avatar.figure.looks import Look
from privkit_avatar.motion import rig
from privkit_avatar.vectors import Floats, cross, frame, square_to, unit

_ORIGIN = np.zeros(3)
_SLIMMER = np.array([[0.92], [1], [0.95]])
_RIBBED = 0.78
_SLEEVE_DROP = 0.012
# Height, half width, half depth, how far forward, and a share of the cloth's brightness.
_TOP = np.array(
    [
        (-0.005, 0.1, 0.07, 0, 0.5),
        (0.0, 0.172, 0.12, 0, _RIBBED),
        (0.045, 0.174, 0.122, 0, _RIBBED),
        (0.05, 0.178, 0.126, 0, 0.95),
        (0.08, 0.184, 0.132, 0.002, 1),
        (0.16, 0.178, 0.127, 0.004, 1),
        (0.275, 0.176, 0.125, 0.006, 1),
        (0.28, 0.176, 0.125, 0.006, 1),
        (0.33, 0.18, 0.126, 0.006, 1),
        (0.335, 0.18, 0.126, 0.006, 1),
        (0.41, 0.187, 0.122, 0.002, 1),
        (0.47, 0.194, 0.108, -0.004, 1),
        (0.515, 0.2, 0.092, -0.008, 1),
        (0.545, 0.172, 0.078, -0.01, 1),
        (0.57, 0.1, 0.068, -0.01, 1),
        (0.58, 0.05, 0.05, -0.008, 1),
    ]
)
_BAND = slice(7, 9)
_COLLAR = np.array(
    [
        (0.555, 0.074, 0.074, 0),
        (0.58, 0.07, 0.07, 0),
        (0.596, 0.064, 0.064, 0),
        (0.592, 0.04, 0.04, 0),
    ]
)
_SEAT = np.array(
    [
        (-0.11, 0, 0, -0.03),
        (-0.09, 0.1, 0.05, -0.03),
        (-0.04, 0.155, 0.075, -0.028),
        (0.03, 0.165, 0.1, -0.005),
    ]
)
# Steps along the two bones, the radius there, and a share of the brightness.
_SLEEVE = np.array(
    [
        *((-0.17, 0, 1), (-0.14, 0.027, 1), (-0.07, 0.046, 1), (0.05, 0.056, 1), (0.3, 0.057, 1)),
        *((0.6, 0.053, 1), (0.78, 0.051, 1), (0.9, 0.051, 1), (1, 0.051, 1), (1.1, 0.05, 1)),
        *((1.22, 0.049, 1), (1.5, 0.046, 1), (1.76, 0.042, 1), (1.83, 0.037, 0.95)),
        *((1.84, 0.034, _RIBBED), (1.96, 0.033, _RIBBED), (1.965, 0.02, 0.5)),
    ]
)
_LEG = np.array(
    [
        *((-0.15, 0.04, 1), (-0.05, 0.076, 1), (0.15, 0.088, 1), (0.45, 0.081, 1), (0.78, 0.07, 1)),
        *((0.9, 0.067, 1), (1, 0.066, 1), (1.1, 0.065, 1), (1.22, 0.064, 1), (1.5, 0.06, 1)),
        *((1.85, 0.053, 1), (1.98, 0.054, 0.9), (1.99, 0.03, 0.5)),
    ]
)
# From the ankle: how far forward, how far up, half width and half height.
_SHOE = np.array(
    [
        *((-0.07, -0.035, 0, 0), (-0.062, -0.03, 0.028, 0.034), (-0.03, -0.02, 0.042, 0.05)),
        *((0.03, -0.022, 0.045, 0.048), (0.09, -0.036, 0.049, 0.034), (0.15, -0.043, 0.046, 0.027)),
        *((0.185, -0.047, 0.03, 0.02), (0.195, -0.05, 0, 0)),
    ]
)
_LEATHER, _SOLE = (48, 44, 44), (205, 203, 197)


def clothes(pose: rig.Pose, look: Look) -> Iterator[Loft]:
    yield from (part.placed(pose.chest * _SLIMMER, _ORIGIN) for part in _top(look))
    yield upright(_SEAT, look.trousers).placed(pose.hips * _SLIMMER, _ORIGIN)
    for joints in pose.joints.swapaxes(0, 1):
        arm, leg = joints[rig.SHOULDERS : rig.WRISTS + 1].copy(), joints[rig.HIPS : rig.ANKLES + 1]
        arm[0] -= _SLEEVE_DROP * pose.chest[1]
        for bones, profile, cloth in ((arm, _SLEEVE, look.top), (leg, _LEG, look.trousers)):
            yield tube(bent(bones, profile[:, 0]), profile[:, 1], profile[:, 2:] * cloth)
        yield from _shoe(*joints[rig.KNEES :])


def _top(look: Look) -> Iterator[Loft]:
    colours = _TOP[:, 4:] * look.top
    if look.outfit == "sweater":
        colours[_BAND] = look.trim
    yield upright(_TOP, colours)
    yield upright(_COLLAR, _RIBBED * look.top)
    front = np.column_stack([0 * _TOP[:, 0], _TOP[:, 0], _TOP[:, 2] + _TOP[:, 3]])
    if look.outfit == "jacket":
        yield rod(front[1:-1], 0.005, look.trim)
        for side in (-1, 1):
            pocket = np.array([(0.09 * side, 0.2, 0.111), (0.115 * side, 0.11, 0.103)])
            yield rod(pocket, 0.005, 0.6 * look.top)
    if look.outfit == "hoodie":
        yield ellipsoid((0, 0.545, -0.07), (0.115, 0.07, 0.075), 0.9 * look.top)
        for side in (-1, 1):
            yield rod(front[-6:-1] + np.array([0.035 * side, 0, 0]), 0.0035, look.trim)


def _shoe(knee: Floats, ankle: Floats, toe: Floats) -> Iterator[Loft]:
    ahead = unit(toe - ankle + 0.05 * unit(knee - ankle))
    up = square_to(knee - ankle, ahead)
    axes, (across, upwards, _) = frame(cross(up, ahead), up), np.eye(3)
    centres = np.column_stack([0 * _SHOE[:, 0], _SHOE[:, 1], _SHOE[:, 0]])
    yield loft(centres, across, upwards, _SHOE[:, 2:], _LEATHER).placed(axes, ankle)
    flat = np.column_stack([_SHOE[:, 2] * 1.06, np.minimum(_SHOE[:, 3], 0.012)])
    sole = centres * (1, 0, 1.02) - 0.062 * upwards
    yield loft(sole, across, upwards, flat, _SOLE).placed(axes, ankle)
