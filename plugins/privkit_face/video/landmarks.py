"""Landmarks that are exact in each frame, and steady from one to the next."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solveh_banded

from privkit import Box, Face, FaceFinder, Pixels
from privkit_face.alignment import ARCFACE, ARCFACE_SIDE, similarity, warp

# The face is cut out upright, with room around it.
_SIDE = 192
_TEMPLATE = ARCFACE + (_SIDE - ARCFACE_SIDE) / 2
_SAME_FACE_IOU = 0.3
# From the brows to the nose and cheeks, which move with the skull as the jaw does not.
_FOLLOWED = np.mgrid[74:119:6, 80:119:5].reshape(2, -1).T.astype(np.float32)
_FLOW_WINDOW = (17, 17)
_AGREEING_WITHIN = 1.0
_AGREEING_SHARE = 0.4
# How much more the flow is trusted than a look. Its root is the frames that are averaged each way.
_FLOW_WEIGHT = 25

Matrix = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Reading:
    face: Face
    weight: float
    motion: Matrix | None
    """The turn, zoom and shift of the head since the frame before, if it could be followed."""


def closer_look(finder: FaceFinder, pixels: Pixels, rough: Face) -> Face | None:
    """The sure face at about that place, if there is one."""
    matrix = similarity(rough.landmarks, _TEMPLATE)
    back = np.asarray(cv2.invertAffineTransform(matrix), float)
    # The sweep is the finder's quick search, and the crop needs no other size or way up.
    finds = finder.sweep_faces(warp(pixels, matrix, _SIDE, (128, 128, 128)))
    bounds = Box(0, 0, pixels.shape[1], pixels.shape[0])
    faces = [_mapped(face, back, bounds) for face in finds if face.landmarks]
    near = [face for face in faces if face.box.iou(rough.box) >= _SAME_FACE_IOU]
    return max(near, key=lambda face: face.box.iou(rough.box), default=None)


def motion_between(before: Pixels, old: Face, now: Pixels, new: Face) -> Matrix | None:
    """How the head moved, by optical flow. The landmarks only say where to start looking."""
    first = similarity(old.landmarks, _TEMPLATE)
    second = first.copy()
    second[:, 2] -= first[:, :2] @ np.subtract(new.landmarks, old.landmarks).mean(axis=0)
    start, end = (
        cv2.cvtColor(warp(pixels, matrix, _SIDE), cv2.COLOR_RGB2GRAY)
        for pixels, matrix in ((before, first), (now, second))
    )
    moved, _, _ = cv2.calcOpticalFlowPyrLK(
        start, end, _FOLLOWED, _FOLLOWED.copy(), winSize=_FLOW_WINDOW, maxLevel=2
    )
    step, agreeing = cv2.estimateAffinePartial2D(
        _FOLLOWED, moved, ransacReprojThreshold=_AGREEING_WITHIN
    )
    if step is None or agreeing.mean() < _AGREEING_SHARE:
        return None
    first, step, second = (np.vstack([each, (0, 0, 1)]) for each in (first, step, second))
    return np.asarray(np.linalg.solve(second, step @ first)[:2], float)


def steadied(readings: Sequence[Reading]) -> list[Face]:
    """For consecutive frames, the landmarks that best agree with both the looks and the flow.

    It is a least-squares fit over all frames at once, so it does not lag. With points as complex
    numbers a motion is `turn * point + shift`, and the normal equations have three diagonals.
    """
    if len(readings) == 1:
        return [readings[0].face]
    seen = np.array([each.face.landmarks for each in readings]) @ (1, 1j)
    weights = np.array([each.weight for each in readings])
    motions = [each.motion for each in readings[1:]]
    links = _FLOW_WEIGHT * np.array([each is not None for each in motions])
    matrices = np.array([np.zeros((2, 3)) if each is None else each for each in motions])
    turns, _, shifts = (matrices[:, 0] + 1j * matrices[:, 1]).T

    diagonal = weights + np.r_[0, links] + np.r_[links * np.abs(turns) ** 2, 0]
    pulls = np.r_[0, links * shifts] - np.r_[links * turns.conj() * shifts, 0]
    fitted = solveh_banded(
        [diagonal, np.r_[-links * turns, 0]], weights[:, None] * seen + pulls[:, None], lower=True
    )
    return [
        Face(each.face.box, tuple((z.real, z.imag) for z in points), each.face.score)
        for each, points in zip(readings, fitted.tolist(), strict=True)
    ]


def _mapped(face: Face, matrix: Matrix, bounds: Box) -> Face:
    left, top, right, bottom = face.box
    x, y = (left + right) / 2, (top + bottom) / 2
    # Not its corners, around which a tilted face's box would grow.
    sides = [(left, y), (right, y), (x, top), (x, bottom)]
    edges, landmarks = (
        np.c_[each, np.ones(len(each))] @ matrix.T for each in (sides, face.landmarks)
    )
    box = Box.around(*edges.min(axis=0), *edges.max(axis=0)).intersection(bounds)
    return Face(box, tuple(map(tuple, landmarks.tolist())), face.score)
