"""Which synthetic faces would sit well in a given head, and not look like its owner."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Face, Pixels
from privkit_face import zones
from privkit_face.head import Floats, colours_at, half_width, on_surface, pose_of

# Differences that look equally wrong: in yaw, in pitch, and in clutter such as a fringe or glasses.
_TOLERANCES = np.array([9, 12, 0.09])
_MIRRORING = np.array([-1, 1, 1])
_FITTING = 60
_UNLIKE = 12
_DIRECTIONS = 8
_CELL = 6


@dataclass(frozen=True, eq=False)
class Traits:
    fit: NDArray[np.float64]
    """Yaw, pitch and clutter."""
    shapes: Floats
    """A unit vector of which way the edges run in each part of the inner face."""


@cache
def _whole_face() -> Floats:
    across, y = np.meshgrid(np.linspace(-0.8, 0.8, 28), np.linspace(-0.7, 0.8, 24))
    return on_surface(across * half_width(y), y)


@cache
def _inner_face() -> Floats:
    return on_surface(
        *np.meshgrid(np.linspace(-0.8, 0.8, 8 * _CELL), np.linspace(-0.5, 1.5, 10 * _CELL))
    )


def traits_of(pixels: Pixels, face: Face) -> Traits:
    pose, points = pose_of(face), _whole_face()
    skin = zones.like_skin(colours_at(pixels, pose, points), points)
    clutter = 1 - skin[zones.features(points) < 0.1].mean()
    smooth = cv2.GaussianBlur(pixels.mean(axis=2, dtype=np.float32), (0, 0), 0.025 * pose.unit)
    shapes = _shapes(colours_at(smooth, pose, _inner_face()))
    return Traits(np.array([pose.yaw, pose.pitch, clutter]), shapes)


def _shapes(grey: Floats) -> Floats:
    """Of both halves together, so that neither mirroring nor light from one side matters."""
    total = np.zeros((len(grey) // _CELL, grey.shape[1] // _CELL, _DIRECTIONS), np.float32)
    for side in (grey, grey[:, ::-1]):
        down, across = np.gradient(side)
        turns = np.arctan2(down, across) / (2 * np.pi) * _DIRECTIONS
        apart = np.abs(
            (turns[..., None] - np.arange(_DIRECTIONS) + _DIRECTIONS / 2) % _DIRECTIONS
            - _DIRECTIONS / 2
        )
        votes = np.maximum(0, 1 - apart) * np.hypot(down, across)[..., None]
        total += votes.reshape(len(total), _CELL, -1, _CELL, _DIRECTIONS).sum(axis=(1, 3))
    vector = np.sqrt(total).ravel()
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-6), np.float32)


def suitable(old: Traits, offered: Sequence[Traits]) -> list[tuple[int, bool]]:
    """Indices into `offered`, each with whether that face fits better mirrored."""
    fits = np.array([each.fit for each in offered])
    # The new face should be free of clutter whatever the old one has.
    wanted = old.fit * (1, 1, 0)
    misfits = (((np.stack([fits, fits * _MIRRORING]) - wanted) / _TOLERANCES) ** 2).sum(axis=2)
    fitting = np.argsort(misfits.min(axis=0), kind="stable")[:_FITTING]

    # A look-alike in the original's head is the original again. What all faces share is left out.
    shapes = np.array([each.shapes for each in offered])
    centred = shapes[fitting] - shapes.mean(axis=0)
    likeness = (
        centred @ (old.shapes - shapes.mean(axis=0)) / (np.linalg.norm(centred, axis=1) + 1e-6)
    )
    unlike = fitting[np.argsort(likeness, kind="stable")[:_UNLIKE]]
    return [(int(index), bool(misfits[:, index].argmin())) for index in unlike]
