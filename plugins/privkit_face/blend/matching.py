"""How well a synthetic face would sit in a given head, and how like its owner it looks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Face, FaceMesh, Pixels
from privkit_face import zones
from privkit_face.blend.acting import expression_of
from privkit_face.blend.features import ABOVE_THE_LIP
from privkit_face.blend.lighting import blurred
from privkit_face.head import Floats, colours_at, half_width, on_surface, pose_of

# Differences that look equally wrong, in the order of `Traits.fit`.
_TOLERANCES = np.array([12, 14, 0.1, 0.06, 0.02, 0.025, 0.035, 0.7, 0.1])
_CLUTTER = 2
MIRRORING = np.array([-1, 1, 1, 1, 1, 1, 1, 1, 1])
_DIRECTIONS = 8
_CELL = 6
_BROW_ROWS, _FRINGE = 18, 1.5


@dataclass(frozen=True, eq=False)
class Traits:
    fit: NDArray[np.float64]
    """Yaw, pitch, clutter such as a fringe or glasses, expression, skin tone and moustache."""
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
    smooth = blurred(pixels.astype(np.float32), 0.025 * pose.unit)
    colours = colours_at(smooth, pose, points)
    skin = zones.like_skin(colours, points)
    clutter = 1 - skin[zones.features(points) < 0.1].mean()
    tone = zones.log_colours(zones.skin_colour(colours, points))
    inner = colours_at(smooth, pose, _inner_face())
    levels = zones.log_colours(inner)
    # A fair fringe has the colour of skin, but lies on one side only.
    brow = levels[:_BROW_ROWS, :, 0] - cv2.blur(levels[:_BROW_ROWS, :, 0], (9, 9))
    clutter += _FRINGE * np.abs(brow - brow[:, ::-1]).mean()
    lip = _upper_lip(smooth, face.mesh) if face.mesh else tone
    moustache = np.linalg.norm((lip - tone) * (1, 2, 2))
    expression = expression_of(face.mesh.frontal) if face.mesh else (0, 0, 0, 0)
    fit = np.array([pose.yaw, pose.pitch, clutter, *expression, tone[0], moustache])
    return Traits(fit, _shapes(inner.mean(axis=2)))


def _upper_lip(pixels: Floats, mesh: FaceMesh) -> Floats:
    x, y = mesh.points[ABOVE_THE_LIP, :2].astype(int).T
    colours = pixels[y.clip(0, pixels.shape[0] - 1), x.clip(0, pixels.shape[1] - 1)]
    return np.asarray(np.median(zones.log_colours(colours), axis=0))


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


def misfits(old: Traits, fits: Floats) -> Floats:
    """For rows of `Traits.fit`. The new face should be free of clutter whatever the old one has."""
    wanted = old.fit.copy()
    wanted[_CLUTTER] = fits[:, _CLUTTER].min()
    # A shadow can look like a moustache, and a wrong one is worse than a missing one.
    wanted[-1] *= 0.6
    return np.asarray((((fits - wanted) / _TOLERANCES) ** 2).sum(axis=1))


def unlikeness(old: Traits, offered: Sequence[Traits]) -> Floats:
    """A look-alike in the original's head is the original again. What all share is left out."""
    shapes = np.array([each.shapes for each in offered])
    centred, own = shapes - shapes.mean(axis=0), old.shapes - shapes.mean(axis=0)
    return np.asarray(-centred @ own / (np.linalg.norm(centred, axis=1) + 1e-6))
