"""Embedding whole walks, however long, in little memory."""

import math

import numpy as np
import torch

from privkit_gait.roles import Recognizer
from privkit_gait.silhouettes.alignment import Floats, Masks

_MOST_FRAMES = 150


def embed_parts(recognizer: Recognizer, walk: Masks | Floats) -> Floats:
    """One embedding for each stretch of a long walk."""
    parts = np.array_split(walk, math.ceil(len(walk) / _MOST_FRAMES))
    with torch.no_grad():
        return torch.cat([recognizer.embed(torch.tensor(p)[None].float()) for p in parts]).numpy()


def embed(recognizer: Recognizer, walk: Masks | Floats) -> Floats:
    total = embed_parts(recognizer, walk).sum(axis=0)
    return np.asarray(total / np.linalg.norm(total), np.float32)
