"""MediaPipe's pose network, which reads one upright person in a square of the picture."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Pixels
from privkit_people.litert import LiteNetwork, with_true_depth

SIDE = 256
# So that asking for a frame's masks and then for its landmarks runs the network once.
_REMEMBERED = 32
_OUTPUTS = ("Identity", "Identity_1", "Identity_2", "Identity_4")
_JOINTS = 33
_LOGIT_LIMIT = 12
# Beyond this share of the box's size the picture is blurred, or a neighbour may be read instead.
_SHARP_AROUND = 0.09
_BLUR_CELLS = 8

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class View:
    """A square of the picture, turned by `angle` radians."""

    centre: tuple[float, float]
    side: float
    angle: float = 0

    @property
    def to_picture(self) -> NDArray[np.float64]:
        """The 2x3 matrix from the network's pixels to the picture's, both by their centres."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        turn = np.array([[cos, -sin], [sin, cos]]) * self.side / SIDE
        shift = np.subtract(self.centre, 0.5) - turn @ np.full(2, (SIDE - 1) / 2)
        return np.column_stack([turn, shift])


@dataclass(frozen=True, eq=False)
class Reading:
    view: View
    presence: float
    points: Floats
    """39 rows of x, y and depth, in the picture's pixels. The first 33 are joints."""
    visibility: Floats
    logits: Floats
    """The mask, in the network's pixels."""

    def logits_in(self, box: Box) -> Floats:
        matrix = self.view.to_picture - [[0, 0, box.left], [0, 0, box.top]]
        size = (box.width, box.height)
        return np.asarray(
            cv2.warpAffine(self.logits, matrix, size, borderValue=(-_LOGIT_LIMIT,)), np.float32
        )


class PoseNetwork:
    def __init__(self, weights: Path) -> None:
        self._network = LiteNetwork(weights, _OUTPUTS, "MediaPipe's pose model")
        self._remembered_run = lru_cache(_REMEMBERED)(self._run)

    def read(self, pixels: Pixels, person: Box, view: View) -> Reading:
        values, presence, logits = self._remembered_run(_crop(pixels, person, view).tobytes())
        matrix = view.to_picture
        places = (values[:, :2] - 0.5) @ matrix[:, :2].T + matrix[:, 2] + 0.5
        points = np.column_stack([places, values[:, 2] * view.side / SIDE]).astype(np.float32)
        visibility = (1 + np.tanh(values[:, 3] / 2)) / 2
        return Reading(view, presence, points, visibility, logits)

    def _run(self, crop: bytes) -> tuple[Floats, float, Floats]:
        image = np.frombuffer(crop, np.uint8).reshape(SIDE, SIDE, 3)
        values, presence, logits, metres = self._network.run(image)
        values = values.reshape(-1, 5)
        values[:_JOINTS, :3] = with_true_depth(values[:_JOINTS], metres.reshape(-1, 3)[:_JOINTS])
        logits = logits.reshape(SIDE, SIDE).clip(-_LOGIT_LIMIT, _LOGIT_LIMIT)
        return values, presence.item(), logits


def _crop(pixels: Pixels, person: Box, view: View) -> Pixels:
    # Sampling a large person without averaging first would alias.
    step = max(1, int(view.side / SIDE))
    reach = math.ceil(view.side * (abs(math.cos(view.angle)) + abs(math.sin(view.angle))) / 2) + 2
    window = Box.around(*view.centre, *view.centre).grown(reach)
    window = window.intersection(Box(0, 0, pixels.shape[1], pixels.shape[0]))
    size = (max(1, window.width // step), max(1, window.height // step))
    source = cv2.resize(pixels[window.slices], size, interpolation=cv2.INTER_AREA)
    scale = np.divide(size, (window.width, window.height))[:, None]
    matrix = (view.to_picture - [[0, 0, window.left - 0.5], [0, 0, window.top - 0.5]]) * scale
    matrix[:, 2] -= 0.5
    crop = cv2.warpAffine(
        source, matrix, (SIDE, SIDE), None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    )
    return _blurred_around(np.asarray(crop, np.uint8), person, view)


def _blurred_around(crop: Pixels, person: Box, view: View) -> Pixels:
    near = person.grown(round(_SHARP_AROUND * max(person.width, person.height)))
    to_crop = cv2.invertAffineTransform(view.to_picture)
    corners = np.array([[near.left, near.top, 1], [near.right, near.bottom, 1]]) @ to_crop.T
    sharp = np.zeros((SIDE, SIDE), np.float32)
    sharp[Box.around(*corners.min(axis=0), *corners.max(axis=0)).slices] = 1
    weight = cv2.blur(sharp, (15, 15))
    cells = cv2.resize(crop, (_BLUR_CELLS, _BLUR_CELLS), interpolation=cv2.INTER_AREA)
    blurred = cv2.resize(cv2.GaussianBlur(cells, (3, 3), 0), (SIDE, SIDE))
    return np.asarray(cv2.blendLinear(crop, blurred, weight, 1 - weight), np.uint8)
