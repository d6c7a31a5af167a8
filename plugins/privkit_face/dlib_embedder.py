"""dlib's face recognizer."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from privkit import Face, ModelError, Pixels
from privkit_face.alignment import ARCFACE, similarity, warp

if TYPE_CHECKING:
    from torch import Tensor

    from privkit_face.dlib_network import DlibNetwork

# The face is cut out upright, with room around it, and a square where dlib's detector puts one.
_SIDE = 256
_TEMPLATE = (ARCFACE - 56) * 1.4 + _SIDE / 2
_SQUARE = (66, 84, 190, 208)
_CHIP_TEMPLATE = (ARCFACE - (55.9, 51.6)) * 1.49 + (74.0, 47.1)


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
        self._square, self._weights = dlib.rectangle(*_SQUARE), recognizer

    def embed_face(self, pixels: Pixels, face: Face) -> NDArray[np.float32]:
        upright = warp(pixels, similarity(face.landmarks, _TEMPLATE), _SIDE)
        # With its mirror image, a face's vector depends less on pose and light.
        vector = self._describe(upright) + self._describe(np.ascontiguousarray(upright[:, ::-1]))
        return np.asarray(vector / np.linalg.norm(vector), np.float32)

    def embed_with_gradient(self, image: Tensor, face: Face) -> Tensor:
        """Lined up by the face's own landmarks, which is close to what dlib's would give."""
        from privkit_face.dlib_network import SIDE
        from privkit_face.tensor_crop import crop_of

        crop = crop_of(image, face, _CHIP_TEMPLATE, SIDE)
        vector = self._network(crop) + self._network(crop.flip(3))
        return vector.div(vector.norm())

    @cached_property
    def _network(self) -> DlibNetwork:
        from privkit_face.dlib_network import DlibNetwork

        return DlibNetwork(self._weights)

    def _describe(self, upright: Pixels) -> NDArray[np.float32]:
        shape = self._landmarker(upright, self._square)
        return np.array(self._recognizer.compute_face_descriptor(upright, shape), np.float32)
