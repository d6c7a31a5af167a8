"""insightface's face swapper, InSwapper-128."""

from pathlib import Path

import numpy as np
import onnx

from privkit import Face, Pixels, Setup
from privkit_face.alignment import ARCFACE, similarity, warp
from privkit_face.published.embedders import ArcFace, unit_length
from privkit_face.published.loading import open_graph, planes_of, run, wrong_weights
from privkit_face.published.paste import paste_back
from privkit_face.roles import Identity

_KIND = "InSwapper-128"
_SIDE = 128
_TEMPLATE = np.add(ARCFACE, (8, 0))
_PICTURE, _LATENT, _EMAP = (1, 3, _SIDE, _SIDE), (1, 512), (512, 512)


class InSwapper:
    needs_restoring = True

    def __init__(self, weights: Path, recognizer: Path, setup: Setup) -> None:
        """`recognizer` is w600k_r50, the only one whose embeddings it understands."""
        takes = [_PICTURE, _LATENT]
        self._session = open_graph(weights, _KIND, setup, takes=takes, gives=[_PICTURE])
        last = onnx.load_model(weights, load_external_data=False).graph.initializer[-1:]
        if not last or tuple(last[0].dims) != _EMAP:
            raise wrong_weights(weights, _KIND, "its last initializer is not the 512x512 emap")
        self._emap = onnx.numpy_helper.to_array(last[0]).copy()
        self._weights = weights
        self._recognizer = ArcFace(recognizer, setup)

    def swap(
        self, pixels: Pixels, face: Face, identity: Identity, rng: np.random.Generator
    ) -> Pixels:
        """Not pasted as insightface does it, whose wide fade lets a small face show through."""
        embedding = self._recognizer.embed_face(identity.pixels, identity.face)
        latent = unit_length(embedding @ self._emap, self._weights, _KIND)
        matrix = similarity(face.landmarks, _TEMPLATE)
        planes = planes_of(warp(pixels, matrix, _SIDE)) / 255
        ((swapped,),) = run(self._session, planes, latent[None])
        levels = (swapped.transpose(1, 2, 0) * 255).round().clip(0, 255)
        return paste_back(pixels, np.ascontiguousarray(levels, np.uint8), matrix)
