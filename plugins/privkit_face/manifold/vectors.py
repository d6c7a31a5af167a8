"""Vectors for how a face looks, from whichever models are at hand."""

from collections.abc import Callable
from functools import partial

import numpy as np

from privkit import BODY_EMBEDDER, FACE_EMBEDDER, Backends, Embedder, Face, Pixels
from privkit_face.alignment import ARCFACE, ARCFACE_SIDE, similarity, warp
from privkit_face.head import Floats

# With the hair, which says much about how someone appears.
_HEAD = (ARCFACE - ARCFACE_SIDE / 2) * 0.8 + ARCFACE_SIDE / 2

Describer = Callable[[Pixels, Face], Floats]


def describers_from(backends: Backends) -> dict[str, Describer]:
    """By the name of the manifold's array for it. Two models see traits better than one."""
    describers: dict[str, Describer] = {}
    if embedder := backends.optional(FACE_EMBEDDER):
        describers["embeddings"] = embedder.embed_face
    if general := backends.optional(BODY_EMBEDDER):
        describers[f"looks-{backends.name(BODY_EMBEDDER)}"] = partial(_whole_head, general)
    return describers


def _whole_head(embedder: Embedder, pixels: Pixels, face: Face) -> Floats:
    head = warp(pixels, similarity(face.landmarks, _HEAD), ARCFACE_SIDE)
    return embedder.embed(head, np.ones(head.shape[:2], bool))
