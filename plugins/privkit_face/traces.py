"""How much of a face's fine detail is still in place."""

import cv2
import numpy as np

from privkit import Face, Pixels, Sighting
from privkit_face.alignment import ARCFACE, ARCFACE_SIDE, arcface_crop, similarity
from privkit_face.head import Floats

# Two faces in one pose share their coarse shapes, so only a finer band tells them apart.
_BAND = (0.6, 1.5)
_PART_RADIUS = 10
_ROUNDING = 1e-3


def detail_left(original: Pixels, saved: Pixels, seen: Sighting) -> float:
    """From 0 to 1: the correlation of edges in the eye, nose or mouth that kept the most."""
    face = seen.face if seen.face and seen.face.landmarks else _filling(seen)
    before, after = (_band(arcface_crop(each, face)) for each in (original, saved))
    matrix = similarity(face.landmarks, ARCFACE)
    points = np.array(face.landmarks) @ matrix[:, :2].T + matrix[:, 2]
    centres = np.clip(
        [*points[:3], points[3:].mean(axis=0)], _PART_RADIUS, ARCFACE_SIDE - _PART_RADIUS
    )
    parts = [
        np.s_[y - _PART_RADIUS : y + _PART_RADIUS, x - _PART_RADIUS : x + _PART_RADIUS]
        for x, y in centres.round().astype(int)
    ]
    return max(_correlation(before[part], after[part]) for part in parts)


def _filling(seen: Sighting) -> Face:
    """For a head without landmarks: a face in its middle."""
    box = seen.head.box
    middle = np.add(box[:2], box[2:]) / 2
    points = middle + (ARCFACE - ARCFACE.mean(axis=0)) * min(box.width, box.height) / ARCFACE_SIDE
    return Face(box, tuple(map(tuple, points)))


def _band(crop: Pixels) -> Floats:
    fine, coarse = (cv2.GaussianBlur(crop.mean(axis=2), (0, 0), sigma) for sigma in _BAND)
    return np.asarray(fine - coarse, np.float32)


def _correlation(before: Floats, after: Floats) -> float:
    """The lower of the two directions', since one long edge can agree by chance."""
    both = []
    for axis in (0, 1):
        old, new = (np.diff(each, axis=axis).ravel() for each in (before, after))
        both.append(abs(old @ new) / np.sqrt((old @ old + _ROUNDING) * (new @ new + _ROUNDING)))
    return float(min(both))
