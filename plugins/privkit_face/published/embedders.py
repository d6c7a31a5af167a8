"""SFace and ArcFace. They go by the landmarks that they are given, as the face may be covered."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

import privkit
from privkit import Face, Pixels, Setup
from privkit_face.alignment import ARCFACE, ARCFACE_SIDE, arcface_crop
from privkit_face.published.loading import open_graph, planes_of, run, wrong_weights

if TYPE_CHECKING:
    from torch import Tensor

_CROP = (1, 3, ARCFACE_SIDE, ARCFACE_SIDE)


def unit_length(vector: NDArray[np.float32], weights: Path, kind: str) -> NDArray[np.float32]:
    length = np.linalg.norm(vector)
    # Such a vector resembles nobody, and so would pass for a face that is well hidden.
    if not 0 < length < np.inf:
        raise wrong_weights(weights, kind, f"it gave an embedding of length {length}")
    return np.asarray(vector / length, np.float32)


class SFace:
    threshold = 0.363  # OpenCV's.
    sure_threshold = 0.5  # Not measured: a cautious margin above `threshold`.

    def __init__(self, weights: Path, setup: Setup) -> None:
        self._weights = weights
        self._session = open_graph(weights, "SFace", setup, takes=[_CROP], gives=[(1, 128)])

    def embed_face(self, pixels: Pixels, face: Face) -> NDArray[np.float32]:
        # RGB in 0-255, which the graph scales itself.
        (features,) = run(self._session, planes_of(arcface_crop(pixels, face)))
        return unit_length(features[0], self._weights, "SFace")

    def embed_with_gradient(self, image: Tensor, face: Face) -> Tensor:
        from privkit_face.tensor_crop import crop_of

        vector = self._network(crop_of(image, face, ARCFACE, ARCFACE_SIDE))[0][0]
        return vector.div(vector.norm())

    @cached_property
    def _network(self) -> privkit.OnnxNetwork:
        import torch

        return privkit.OnnxNetwork(self._weights, torch.device("cpu"), torch.float32)


class ArcFace:
    threshold = 0.4  # The default in insightface's own applications.
    sure_threshold = 0.55  # Not measured: a cautious margin above `threshold`.

    def __init__(self, weights: Path, setup: Setup) -> None:
        self._weights = weights
        self._session = open_graph(weights, "ArcFace", setup, takes=[_CROP], gives=[(1, 512)])

    def embed_face(self, pixels: Pixels, face: Face) -> NDArray[np.float32]:
        (features,) = run(self._session, planes_of(arcface_crop(pixels, face)) / 127.5 - 1)
        return unit_length(features[0], self._weights, "ArcFace")
