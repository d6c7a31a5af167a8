"""Which synthetic faces would sit well in a given head."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from privkit import Face, Pixels
from privkit_face import zones
from privkit_face.head import Floats, colours_at, half_width, on_surface, pose_of

# Differences that look equally wrong: in yaw, pitch, log brightness of the skin, darkness
# around the mouth, and clutter such as a fringe or glasses.
_TOLERANCES = np.array([9, 12, 0.45, 0.2, 0.07])
_CLUTTER = 4
_MIRRORING = np.array([-1, 1, 1, 1, 1])


@cache
def _samples() -> Floats:
    across, y = np.meshgrid(np.linspace(-0.8, 0.8, 28), np.linspace(-0.7, 1.7, 36))
    return on_surface(across * half_width(y), y)


def traits_of(pixels: Pixels, face: Face) -> NDArray[np.float64]:
    pose, points = pose_of(face), _samples()
    colours = colours_at(pixels, pose, points)
    cheek = zones.log_colours(zones.skin_colour(colours, points))[0]
    darkness = cheek - zones.log_colours(colours)[..., 0]
    is_plain = zones.features(points) < 0.1
    beard = np.median(darkness[is_plain & (points[..., 1] > 0.8) & (np.abs(points[..., 0]) < 0.5)])
    clutter = 1 - zones.like_skin(colours, points)[is_plain & (points[..., 1] < 0.8)].mean()
    return np.array([pose.yaw, pose.pitch, cheek, beard, clutter])


def closest(
    wanted: NDArray[np.float64], offered: Sequence[NDArray[np.float64]], count: int
) -> list[tuple[int, bool]]:
    """Indices into `offered`, each with whether that face fits better mirrored."""
    # The new face should be free of clutter whatever the old one has.
    wanted = np.where(np.arange(len(wanted)) == _CLUTTER, 0, wanted)
    both_ways = np.stack([offered, np.multiply(offered, _MIRRORING)])
    misfits = (((both_ways - wanted) / _TOLERANCES) ** 2).sum(axis=2)
    best = np.argsort(misfits.min(axis=0), kind="stable")[:count]
    return [(int(index), bool(misfits[:, index].argmin())) for index in best]
