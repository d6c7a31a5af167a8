"""insightface's face detector, SCRFD."""

from pathlib import Path

import numpy as np

from privkit import Box, Face, Pixels, Setup
from privkit_face.published.loading import import_extra, open_graph

_STRIDES = (8, 16, 32)
_ANCHORS = 2
_SCORE_BOX_LANDMARKS = (1, 4, 10)
_TRIAL_SIDE = 64


class Scrfd:
    sure = 0.5  # insightface's default.
    doubtful = 0.3  # Not measured: lower, since a missed face costs more than a false one.

    def __init__(self, weights: Path, setup: Setup) -> None:
        model_zoo = import_extra("insightface.model_zoo", weights)
        outputs = [
            (_ANCHORS * (_TRIAL_SIDE // stride) ** 2, width)
            for width in _SCORE_BOX_LANDMARKS
            for stride in _STRIDES
        ]
        trial = (1, 3, _TRIAL_SIDE, _TRIAL_SIDE)
        session = open_graph(weights, "SCRFD", setup, takes=[trial], gives=outputs)
        # By default it would build and keep another session for each size of picture.
        self._model = model_zoo.SCRFD(session=session, static_shape_sessions=False)

    def look(self, pixels: Pixels, threshold: float) -> list[Face]:
        """One pass at the picture's own size, which insightface's `detect` would resample."""
        padding = [(0, -side % max(_STRIDES)) for side in pixels.shape[:2]]
        bgr = np.pad(pixels[..., ::-1], [*padding, (0, 0)])
        scores, boxes, landmarks = map(np.concatenate, self._model.forward(bgr, threshold))
        return [
            Face(
                Box.around(*boxes[index].tolist()),
                tuple(map(tuple, landmarks[index].tolist())),
                scores[index].item(),
            )
            for index in self._model.nms(np.hstack([boxes, scores]))
        ]
