"""How much of a face's fine detail is still in place."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Face, FaceFinder, Kind, Mask, Pixels, Sighting
from privkit_face.alignment import ARCFACE, ARCFACE_SIDE, arcface_crop, similarity
from privkit_face.head import Floats

# Two faces in one pose share their coarse shapes, so only a finer band tells them apart.
_BAND = (0.6, 1.5)
_PART_RADIUS = 10
_INNER_FACE = np.s_[40:100, 28:84]
_RIM = 4
_EVERY_TURN = range(0, 360, 4)
_TURNS, _ZOOMS = range(-20, 21, 4), (0.9, 0.95, 1, 1.05, 1.1)
_ROUNDING = 1e-3
_UNCHANGED_LEVELS = 2
# A video's encoding moves untouched pixels this far.
_UNCHANGED_LEVELS_IN_VIDEO = 6


def unchanged_share(original: Pixels, saved: Pixels, seen: Sighting, kind: Kind) -> float:
    head = seen.head
    before, after = (each[head.box.slices][head.pixels] for each in (original, saved))
    levels = _UNCHANGED_LEVELS_IN_VIDEO if kind == Kind.VIDEO else _UNCHANGED_LEVELS
    return float((np.abs(after.astype(np.int16) - before).max(axis=1) <= levels).mean())


def detail_left(
    original: Pixels, saved: Pixels, seen: Sighting, hands: Mask | None = None
) -> float:
    """From 0 to 1: the correlation of fine edges in whichever part kept the most, hands aside."""
    if not (face := seen.face) or not face.landmarks:
        return _on_bare_head(original, saved, seen.head)
    before, after = (_band(arcface_crop(each, face)) for each in (original, saved))
    matrix = similarity(face.landmarks, ARCFACE)
    if hands:
        shifted = np.c_[matrix[:, :2], matrix @ (hands.box.left, hands.box.top, 1)]
        hidden = cv2.warpAffine(hands.pixels.astype(np.float32), shifted, before.shape)
        showing = (1 - 4 * cv2.GaussianBlur(hidden, (0, 0), 2)).clip(0, 1)
        before, after = before * showing, after * showing
    points = np.array(face.landmarks) @ matrix[:, :2].T + matrix[:, 2]
    centres = np.clip(
        [*points[:3], points[3:].mean(axis=0)], _PART_RADIUS, ARCFACE_SIDE - _PART_RADIUS
    )
    parts = [
        np.s_[y - _PART_RADIUS : y + _PART_RADIUS, x - _PART_RADIUS : x + _PART_RADIUS]
        for x, y in centres.round().astype(int)
    ]
    # The whole inner face is also sought nearby, in case it was only moved.
    moved = cv2.matchTemplate(after, before[_INNER_FACE], cv2.TM_CCORR_NORMED).max()
    return max(float(moved), *(_correlation(before[part], after[part]) for part in parts))


def detail_turned(original: Pixels, saved: Pixels, face: Face, finder: FaceFinder) -> float:
    """The same for a face that was mirrored, turned or resized: in its place, or found nearby."""
    if not face.landmarks:
        return 0
    around = face.box.grown(max(face.box.width, face.box.height))
    near = np.ascontiguousarray(saved[around.intersection(Box(0, 0, *saved.shape[1::-1])).slices])
    inner = _band(arcface_crop(original, face))[_INNER_FACE]
    in_place = _best_match(inner, arcface_crop(saved, face), product(_EVERY_TURN, [1]))
    # Landmarks are off on a tilted face, so it is sought at a few turns and sizes.
    nearby = (
        _best_match(inner, arcface_crop(near, found), product(_TURNS, _ZOOMS))
        for found in finder.find_faces(near)
        if found.landmarks
    )
    return max([in_place, *nearby])


def _best_match(inner: Floats, crop: Pixels, poses: Iterable[tuple[int, float]]) -> float:
    band, most = _band(crop), 0.0
    for degrees, zoom in poses:
        matrix = cv2.getRotationMatrix2D((ARCFACE_SIDE / 2,) * 2, degrees, zoom)
        turned = cv2.warpAffine(band, matrix, band.shape)
        for view in (turned, cv2.flip(turned, 1)):
            most = max(most, float(cv2.matchTemplate(view, inner, cv2.TM_CCORR_NORMED).max()))
    return most


def _on_bare_head(original: Pixels, saved: Pixels, head: Mask) -> float:
    """Its rim is left out, since a new head has the same outline."""
    zoom = min(1, ARCFACE_SIDE / max(head.box.width, head.box.height))
    size = [max(2, round(side * zoom)) for side in (head.box.width, head.box.height)]
    before, after, inside = (
        cv2.resize(each, size, interpolation=cv2.INTER_AREA)
        for each in (
            original[head.box.slices],
            saved[head.box.slices],
            head.pixels.astype(np.uint8),
        )
    )
    depth = cv2.distanceTransform(inside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    weights = np.clip(depth / _RIM - 1, 0, 1)
    return _correlation(_band(before) * weights, _band(after) * weights)


def _band(crop: NDArray[Any]) -> Floats:
    fine, coarse = (cv2.GaussianBlur(crop.mean(axis=2), (0, 0), sigma) for sigma in _BAND)
    return np.asarray(fine - coarse, np.float32)


def _correlation(before: Floats, after: Floats) -> float:
    """The lower of the two directions', since one long edge can agree by chance."""
    both = []
    for axis in (0, 1):
        old, new = (np.diff(each, axis=axis).ravel() for each in (before, after))
        both.append(abs(old @ new) / np.sqrt((old @ old + _ROUNDING) * (new @ new + _ROUNDING)))
    return float(min(both))
