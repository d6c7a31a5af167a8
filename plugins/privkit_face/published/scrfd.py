"""insightface's face detector, SCRFD."""

from pathlib import Path

import cv2
import numpy as np

from privkit import Box, Face, Pixels, Setup
from privkit_face.published.loading import open_graph, planes_of, run

_STRIDES = (8, 16, 32)
_ANCHORS = 2
_SCORE_BOX_LANDMARKS = (1, 4, 10)
_TRIAL_SIDE = 64
_SAME_FACE_IOU = 0.4


class Scrfd:
    sure = 0.5  # insightface's default.
    doubtful = 0.3  # Not measured: lower, since a missed face costs more than a false one.

    def __init__(self, weights: Path, setup: Setup) -> None:
        outputs = [
            (_ANCHORS * (_TRIAL_SIDE // stride) ** 2, width)
            for width in _SCORE_BOX_LANDMARKS
            for stride in _STRIDES
        ]
        trial = (1, 3, _TRIAL_SIDE, _TRIAL_SIDE)
        self._session = open_graph(weights, "SCRFD", setup, takes=[trial], gives=outputs)

    def look(self, pixels: Pixels, threshold: float) -> list[Face]:
        """One pass at the picture's own size. Distances are in strides, from a cell's corner."""
        padded = np.pad(
            pixels, [*((0, -side % max(_STRIDES)) for side in pixels.shape[:2]), (0, 0)]
        )
        outputs = run(self._session, (planes_of(padded) - 127.5) / 128)
        faces = []
        for level, stride in enumerate(_STRIDES):
            scores, reaches, points = outputs[level :: len(_STRIDES)]
            for at in np.flatnonzero(scores[:, 0] >= threshold):
                cell = np.array(divmod(at // _ANCHORS, padded.shape[1] // stride))[::-1]
                corners = np.r_[cell - reaches[at, :2], cell + reaches[at, 2:]] * stride
                landmarks = ((cell + points[at].reshape(5, 2)) * stride).tolist()
                box = Box.around(*corners.tolist())
                faces.append(Face(box, tuple(map(tuple, landmarks)), float(scores[at, 0])))
        boxes = [(*face.box[:2], face.box.width, face.box.height) for face in faces]
        kept = cv2.dnn.NMSBoxes(boxes, [face.score for face in faces], 0, _SAME_FACE_IOU)
        return [faces[index] for index in kept]
