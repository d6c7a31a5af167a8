"""Lofts as one mesh of triangles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from privkit_avatar.figure.lofts import Loft
from privkit_avatar.vectors import Floats, cross, dot, unit


class Mesh(NamedTuple):
    points: Floats
    normals: Floats
    colours: Floats
    triangles: NDArray[np.intp]
    """Seen from outside, their corners run against the clock."""


def mesh_of(lofts: Sequence[Loft], corners: int) -> Mesh:
    """Each ring gets this many corners."""
    centres, first, second, colours = (np.concatenate(each) for each in zip(*lofts, strict=True))
    counts = np.array([len(each.centres) for each in lofts])
    starts, rings = counts.cumsum() - counts, np.arange(len(centres))
    before = np.maximum(rings - 1, starts.repeat(counts))
    after = np.minimum(rings + 1, (starts + counts - 1).repeat(counts))
    # A loft whose rings turn the other way round would be inside out.
    winding = np.add.reduceat(dot(cross(first, second), centres[after] - centres[before]), starts)
    second = second * np.where(winding < 0, -1, 1).repeat(counts, axis=0)

    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)[:, None]
    cos, sin, first, second = np.cos(angles), np.sin(angles), first[:, None], second[:, None]
    points = centres[:, None] + cos * first + sin * second
    along = unit(points[after] - points) + unit(points - points[before])
    normals = unit(cross(cos * second - sin * first, along))

    here = rings[after > rings, None] * corners + np.arange(corners)
    beside = np.roll(here, -1, axis=1)
    halves = [(here, beside, beside + corners), (here, beside + corners, here + corners)]
    triangles = np.concatenate([np.stack(each, axis=-1).reshape(-1, 3) for each in halves])
    return Mesh(
        points.reshape(-1, 3), normals.reshape(-1, 3), colours.repeat(corners, 0), triangles
    )
