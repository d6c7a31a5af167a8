"""insightface's face swapper, InSwapper-128."""

import contextlib
import io
from pathlib import Path

import numpy as np

from privkit import Face, Pixels, Setup
from privkit_face.alignment import ARCFACE, similarity, warp
from privkit_face.published.embedders import ArcFace, unit_length
from privkit_face.published.loading import import_extra, open_graph, wrong_weights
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
        library = import_extra("insightface.model_zoo.inswapper", weights)
        session = open_graph(weights, _KIND, setup, takes=[_PICTURE, _LATENT], gives=[_PICTURE])
        no_emap = wrong_weights(weights, _KIND, "its last initializer is not the 512x512 emap")
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                self._model = library.INSwapper(str(weights), session)
        except IndexError as error:
            raise no_emap from error
        if self._model.emap.shape != _EMAP:
            raise no_emap
        self._weights = weights
        self._recognizer = ArcFace(recognizer, setup)

    def swap(
        self, pixels: Pixels, face: Face, identity: Identity, rng: np.random.Generator
    ) -> Pixels:
        """Not by insightface's `get`, whose wide fade lets a small face show through."""
        embedding = self._recognizer.embed_face(identity.pixels, identity.face)
        latent = unit_length(embedding @ self._model.emap, self._weights, _KIND)
        matrix = similarity(face.landmarks, _TEMPLATE)
        planes = warp(pixels, matrix, _SIDE).transpose(2, 0, 1).astype(np.float32)
        # `forward` takes RGB in 0-255, and gives RGB in 0-1.
        (swapped,) = self._model.forward(planes[None], latent[None])
        levels = (swapped.transpose(1, 2, 0) * 255).round().clip(0, 255)
        return paste_back(pixels, np.ascontiguousarray(levels, np.uint8), matrix)
