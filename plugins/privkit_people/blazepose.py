"""Landmarks and quick outlines from MediaPipe's pose model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from privkit import Box, Landmarks, Outline, Pixels
from privkit_people.pose_network import SIDE, PoseNetwork, Reading, View

_JOINTS = 33
_LEGS = slice(23, 29)
_TRUNK = [[11, 12], [23, 24]]
_CENTRE, _RIM = 33, 34

_PRESENT_FROM, _SURELY_PRESENT_FROM = 0.5, 0.95
_LEGS_SEEN_FROM = 0.8
# A view's side, in lengths of the box: for a whole body, and for one cut off below the shoulders.
_WHOLE, _CUT_OFF = 1.25, 2.5
# Height over width: from the first someone is standing, and below the second they may be lying.
_STANDING_FROM, _LYING_BELOW = 2.0, 0.8
_LARGER_BODY = 1.3
# Whole bodies have a bulk of 1.5 to 3, and a skeleton drawn inside a face one of about 20.
_BULK_OF_A_BODY, _BULK_OF_A_FACE = 6, 12

_SURE_LOGIT, _LIKELY_LOGIT, _POSSIBLE_LOGIT = 2.0, 0.0, -3.0
# Shares of the box's size: how far a mask may reach beyond it, and how far its edge may be off.
_BOX_SLACK, _EDGE_ERROR = 0.08, 0.015
_MIN_FILL = 0.15


class BlazePose:
    def __init__(self, weights: Path) -> None:
        self._network = PoseNetwork(weights)

    def find_landmarks(self, pixels: Pixels, boxes: Sequence[Box]) -> list[Landmarks | None]:
        bounds = Box(0, 0, pixels.shape[1], pixels.shape[0])
        return [_landmarks(self._read(pixels, box)[0], bounds) for box in boxes]

    def segment(self, pixels: Pixels, boxes: Sequence[Box]) -> list[Outline]:
        bounds = Box(0, 0, pixels.shape[1], pixels.shape[0])
        return [_outline(self._read(pixels, box), box, bounds) for box in boxes]

    def _read(self, pixels: Pixels, box: Box) -> list[Reading]:
        """The reading with the true joints, and any other that adds to the mask."""
        length = max(box.width, box.height)
        middle = ((box.left + box.right) / 2, (box.top + box.bottom) / 2)
        upright = self._network.read(pixels, box, View(middle, _WHOLE * length))
        if box.height >= _STANDING_FROM * box.width:
            return [upright]
        angles = (math.pi / 2, -math.pi / 2) if box.height < _LYING_BELOW * box.width else ()
        lying = [self._network.read(pixels, box, replace(upright.view, angle=a)) for a in angles]
        if whole := [reading for reading in (upright, *lying) if _is_whole_body(reading)]:
            return [max(whole, key=lambda reading: reading.visibility[:_JOINTS].mean())]
        # Given a close-up, the network draws a whole skeleton inside the face, and is sure of it.
        # With room below for the rest of the body, it finds the true and much larger one.
        roomy = View((middle[0], box.top + length), _CUT_OFF * length)
        cut_off = self._network.read(pixels, box, roomy)
        is_larger = _body_size(cut_off) > _LARGER_BODY * _body_size(upright)
        if cut_off.presence >= _PRESENT_FROM and (is_larger or upright.presence < _PRESENT_FROM):
            return [cut_off, upright]
        return [upright]


def _is_whole_body(reading: Reading) -> bool:
    legs = reading.visibility[_LEGS].reshape(-1, 2).max(axis=1)
    is_seen = reading.presence >= _SURELY_PRESENT_FROM and legs.min() >= _LEGS_SEEN_FROM
    return bool(is_seen) and _bulk(reading) <= _BULK_OF_A_BODY


def _bulk(reading: Reading) -> float:
    """The mask's area, in squares of the trunk's length."""
    shoulders, hips = reading.points[_TRUNK, :2].mean(axis=1)
    trunk = float(np.linalg.norm(shoulders - hips)) * SIDE / reading.view.side
    return int(np.count_nonzero(reading.logits > _LIKELY_LOGIT)) / max(1, trunk**2)


def _body_size(reading: Reading) -> float:
    return float(np.linalg.norm(reading.points[_RIM, :2] - reading.points[_CENTRE, :2]))


def _landmarks(reading: Reading, bounds: Box) -> Landmarks | None:
    if reading.presence < _PRESENT_FROM or _bulk(reading) >= _BULK_OF_A_FACE:
        return None
    points = reading.points[:_JOINTS]
    is_in_picture = ((points[:, :2] >= 0) & (points[:, :2] <= bounds[2:])).all(axis=1)
    return Landmarks(points, reading.visibility[:_JOINTS] * is_in_picture, reading.presence)


def _outline(readings: Sequence[Reading], box: Box, bounds: Box) -> Outline:
    length = max(box.width, box.height)
    near = box.grown(1 + round(_BOX_SLACK * length)).intersection(bounds)
    guesses = np.array([reading.logits_in(near) for reading in readings])
    likely = guesses.max(axis=0) > _LIKELY_LOGIT
    if readings[0].presence < _PRESENT_FROM or likely.sum() < _MIN_FILL * box.area:
        return Outline.unknown(box.intersection(bounds))
    distance = cv2.distanceTransform((~likely).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    whole = (guesses.max(axis=0) > _POSSIBLE_LOGIT) | (distance <= _EDGE_ERROR * length)
    return Outline(near, whole, likely, guesses.min(axis=0) > _SURE_LOGIT)
