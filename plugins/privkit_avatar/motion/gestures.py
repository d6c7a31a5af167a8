"""Hands as the directions of their bones, which say nothing of their size or shape."""

import numpy as np

from privkit import Hand
from privkit_avatar.joints import SIDES
from privkit_avatar.vectors import Floats, cross, square_to, unit

DIGITS = np.arange(1, 21).reshape(5, 4)
# How far each bone of a relaxed finger has curled, in radians; and how the digits fan out.
_CURLS, _FANNING = np.array([0.2, 0.6, 0.9]), np.array([0.55, 0.08, 0, -0.05, -0.12])


def gesture_of(hand: Hand) -> Floats:
    """17 directions: along the palm, across it towards the thumb, and three for each digit."""
    points = hand.points.astype(float)
    along, across = points[DIGITS[1:, 0]].mean(axis=0) - points[0], points[5] - points[17]
    return unit(np.vstack([along, across, np.diff(points[DIGITS], axis=1).reshape(-1, 3)]))


def relaxed(along: Floats, across: Floats) -> Floats:
    """The same for hands that could not be read. Both arguments have shape (frames, 2, 3)."""
    across = square_to(across, along)
    inwards = SIDES * cross(along, across)
    curls, fanning = np.tile(_CURLS, 5)[:, None], _FANNING.repeat(3)[:, None]
    curls[:3] *= 0.5
    along, across, inwards = (each[:, :, None] for each in (along, across, inwards))
    bones = along * np.cos(curls) + inwards * np.sin(curls) + across * fanning
    return np.concatenate([along, across, unit(bones)], axis=2)
