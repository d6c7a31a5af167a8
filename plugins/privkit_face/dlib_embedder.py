"""dlib's face recognizer."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from privkit import Face, ModelError, Pixels
from privkit_face.alignment import ARCFACE, similarity, warp

# The face is cut out upright, with room around it, and a square where dlib's detector puts one.
_SIDE = 256
_TEMPLATE = (ARCFACE - 56) * 1.4 + _SIDE / 2
_SQUARE = (66, 84, 190, 208)


class DlibEmbedder:
    # The first equals dlib's usual distance of 0.6.
    threshold = 0.903
    sure_threshold = 0.934

    def __init__(self, recognizer: Path, landmarker: Path) -> None:
        try:
            import dlib
        except ImportError as error:
            raise ModelError("The backend 'dlib' needs: pip install 'privkit[dlib]'.") from error
        try:
            self._recognizer = dlib.face_recognition_model_v1(str(recognizer))
            self._landmarker = dlib.shape_predictor(str(landmarker))
        except RuntimeError as error:
            raise ModelError(
                f"{recognizer.parent} does not hold dlib's face models, or they are damaged. "
                "Replace them."
            ) from error
        self._square = dlib.rectangle(*_SQUARE)

    def embed_face(self, pixels: Pixels, face: Face) -> NDArray[np.float32]:
        upright = warp(pixels, similarity(face.landmarks, _TEMPLATE), _SIDE)
        # With its mirror image, a face's vector depends less on pose and light.
        vector = self._describe(upright) + self._describe(np.ascontiguousarray(upright[:, ::-1]))
        return np.asarray(vector / np.linalg.norm(vector), np.float32)

    def _describe(self, upright: Pixels) -> NDArray[np.float32]:
        shape = self._landmarker(upright, self._square)
        return np.array(self._recognizer.compute_face_descriptor(upright, shape), np.float32)
