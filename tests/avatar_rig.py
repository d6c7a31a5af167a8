"""Drawn people with known joints, for the avatar's tests."""

import numpy as np

import privkit
from privkit_avatar import joints as j
from tests.helpers import backend, protect_array

# Across from the middle and down from the top, in heights of the box, for the left side.
_STANDING = {
    **{tuple(j.EYES): (0.02, 0.06), tuple(j.EARS): (0.045, 0.07), tuple(j.MOUTH): (0.015, 0.1)},
    **{tuple(j.SHOULDERS): (0.1, 0.19), tuple(j.ELBOWS): (0.13, 0.35)},
    **{tuple(j.WRISTS): (0.14, 0.49), tuple(j.PINKIES): (0.14, 0.54)},
    **{tuple(j.INDEXES): (0.135, 0.54), tuple(j.THUMBS): (0.13, 0.52)},
    **{tuple(j.HIPS): (0.05, 0.5), tuple(j.KNEES): (0.055, 0.72), tuple(j.ANKLES): (0.06, 0.94)},
    **{tuple(j.HEELS): (0.06, 0.96), tuple(j.TOES): (0.07, 0.99)},
}


def standing(box):
    """Someone who faces the camera and fills the box."""
    points = np.tile([0.0, 0.08, -0.06], (33, 1))
    for pair, (across, down) in _STANDING.items():
        points[list(pair), :2] = [(across, down), (-across, down)]
    points[j.EARS + j.LIMBS + j.HEELS + j.PINKIES + j.INDEXES, 2] = 0
    points = points * box.height + ((box.left + box.right) / 2, box.top, 0)
    return privkit.Landmarks(points.astype(np.float32), np.ones(33, np.float32))


class Poser:
    def __init__(self, pose=standing):
        self.pose = pose

    def find_landmarks(self, pixels, boxes):
        return [self.pose(box) for box in boxes]


def poser(pose=standing):
    return backend("poser", Poser(pose), privkit.LANDMARKER)


class Flat:
    side = 512

    def inpaint(self, pixels, hole, seed, progress):
        return np.full_like(pixels, 128)


FLAT = backend("flat", Flat(), privkit.INPAINTER)
USE = {"landmarker": "poser", "inpainter": "flat"}


def stand_in(pixels, pose=standing, others="avatar", **settings):
    with privkit.testing.installed(poser(pose), FLAT):
        return protect_array(pixels, use=USE, others=others, **{"seed": 0, **settings})
