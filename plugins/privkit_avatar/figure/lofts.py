"""Every shape is a loft: a skin over a row of elliptical rings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from privkit_avatar.vectors import Floats, cross, square_to, unit

# A ring has no normal if it is a mere point.
_POINT = 1e-4


class Loft(NamedTuple):
    """Each array has a row for each ring."""

    centres: Floats
    first_axes: Floats
    second_axes: Floats
    colours: Floats
    """Red, green and blue, from 0 to 255."""

    def placed(self, axes: Floats, origin: Floats) -> "Loft":
        """From a part's own left, up and forward into space."""
        centres, first, second = (each @ axes for each in self[:3])
        return Loft(centres + origin, first, second, self.colours)


def loft(
    centres: Floats, first: Floats, second: Floats, radii: ArrayLike, colours: ArrayLike
) -> Loft:
    """`radii` has one column, or one for each axis. Axes and colours may be given just once."""
    sizes = np.maximum(np.reshape(radii, (len(centres), -1)), _POINT)
    every = np.broadcast_to(np.asarray(colours, float), centres.shape)
    return Loft(centres, first * sizes[:, :1], second * sizes[:, -1:], every)


def upright(profile: Floats, colours: ArrayLike) -> Loft:
    """From rows of height, half width, half depth, and how far forward the ring's centre is."""
    centres = np.column_stack([np.zeros(len(profile)), profile[:, 0], profile[:, 3]])
    return loft(centres, np.array([1.0, 0, 0]), np.array([0.0, 0, 1]), profile[:, 1:3], colours)


def ellipsoid(
    centre: ArrayLike,
    radii: ArrayLike,
    colour: ArrayLike,
    *,
    pole: ArrayLike = (0, 1, 0),
    reach: float = np.pi,
    rings: int = 9,
) -> Loft:
    """With a smaller `reach`, only the cap around the pole, with its rim tucked under."""
    axis, angles = unit(np.array(pole, float)), np.linspace(0, reach, rings)
    heights, widths = np.cos(angles), np.sin(angles)
    if reach < np.pi:
        heights = np.r_[heights, heights[-1] - np.array([0.06, 0.08])]
        widths = np.r_[widths, widths[-1] * np.array([0.95, 0.7])]
    first = square_to(np.array([1.0, 0, 0]), axis)
    sphere = loft(heights[:, None] * axis, first, cross(axis, first), widths, colour)
    return sphere.placed(np.diag(np.broadcast_to(radii, 3)), np.array(centre, float))


def tube(path: Floats, radii: ArrayLike, colours: ArrayLike, side: Floats | None = None) -> Loft:
    """The rings' first axes stay as near to `side` as they can."""
    tangents = unit(np.gradient(path, axis=0))
    if side is None:
        side = cross(tangents[0], tangents[-1] + np.array([1e-3, 2e-3, 3e-3]))
    first = square_to(unit(side), tangents)
    return loft(path, first, cross(tangents, first), radii, colours)


def rod(points: Floats, radii: ArrayLike, colour: ArrayLike) -> Loft:
    """A tube with round ends. `radii` is one number, or one for each point."""
    sizes = np.broadcast_to(radii, len(points))
    start, end = unit(points[0] - points[1]) * sizes[0], unit(points[-1] - points[-2]) * sizes[-1]
    out, wide = np.array([[0.5], [0.87], [1]]), np.array([0.87, 0.5, 0])
    path = np.vstack([points[0] + start * out[::-1], points, points[-1] + end * out])
    return tube(path, np.r_[sizes[0] * wide[::-1], sizes, sizes[-1] * wide], colour)


def bent(joints: Floats, steps: Floats, rounding: float = 0.25) -> Floats:
    """Points along two bones, which meet at step 1. The corner between them is rounded."""
    first, second = np.diff(joints, axis=0)
    along = steps[:, None] - 1
    eased = np.where(
        np.abs(along) < rounding, (along + rounding) ** 2 / (4 * rounding), np.maximum(along, 0)
    )
    return np.asarray(joints[1] + along * first + eased * (second - first))
