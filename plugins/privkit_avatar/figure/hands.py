"""The stand-in's hands, with bones of its own."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from privkit_avatar.figure.lofts import Loft, loft, rod
from privkit_avatar.vectors import Floats, cross, square_to

# From the thumb to the little finger: where each starts, along the palm and across it.
_ROOTS = np.array([(0.022, 0.02), (0.09, 0.031), (0.094, 0.01), (0.089, -0.011), (0.08, -0.031)])
_BONES = np.array([(40, 33, 24), (40, 24, 17), (44, 27, 18), (41, 25, 17), (32, 19, 15)]) / 1000
_THICKNESS = np.array([[15, 13, 11, 10], *[[11, 10, 9.2, 8.5]] * 3, [10, 9, 8.2, 7.6]]) / 1000
# How far along, half width and half thickness.
_PALM = np.array(
    [
        *((-0.02, 0, 0), (-0.012, 0.02, 0.017), (0.005, 0.029, 0.02), (0.03, 0.039, 0.019)),
        *((0.06, 0.043, 0.016), (0.082, 0.043, 0.014), (0.094, 0.034, 0.01), (0.099, 0, 0)),
    ]
)


def digits(wrist: Floats, gesture: Floats) -> Floats:
    """Shape (5, 4, 3): each digit's joints from its root to its tip."""
    along, across = gesture[0], square_to(gesture[1], gesture[0])
    roots = wrist + _ROOTS @ np.array([along, across])
    bones = gesture[2:].reshape(5, 3, 3) * _BONES[..., None]
    return np.asarray(np.concatenate([roots[:, None], bones], axis=1).cumsum(axis=1))


def hand(wrist: Floats, gesture: Floats, skin: ArrayLike, *, is_small: bool) -> Iterator[Loft]:
    along, across = gesture[0], square_to(gesture[1], gesture[0])
    # A few pixels cannot show fingers, so the palm is drawn out to their length.
    centres = wrist + _PALM[:, :1] * along * (1.6 if is_small else 1)
    yield loft(centres, across, cross(along, across), _PALM[:, 1:], skin)
    if not is_small:
        for joints, thickness in zip(digits(wrist, gesture), _THICKNESS, strict=True):
            yield rod(joints, thickness, skin)
