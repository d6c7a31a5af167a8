"""Triangles to pixels, with a depth buffer. It works on all rows of all triangles at once."""

import numpy as np
from numpy.typing import NDArray

from privkit_avatar.vectors import Floats

FAR = 1e3


def rasterize(
    points: Floats, colours: Floats, triangles: NDArray[np.intp], width: int, height: int
) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """The colour and the depth of the nearest triangle at each pixel. Empty ones are black and FAR.

    `points` has x and y in pixels, and a depth. Triangles that face away are left out.
    """
    values = np.hstack([points, colours]).astype(np.float32)
    one, two = (values[triangles[:, k], :2] - values[triangles[:, 0], :2] for k in (1, 2))
    corners = values[triangles[one[:, 0] * two[:, 1] - one[:, 1] * two[:, 0] < -1e-6]]
    order = corners[..., 1].argsort(axis=1)
    top, middle, bottom = corners[np.arange(len(corners))[:, None], order].swapaxes(0, 1)

    rows, triangle = _counted(top[:, 1], bottom[:, 1], height)
    top, middle, bottom, y = (
        top[triangle],
        middle[triangle],
        bottom[triangle],
        (rows + 0.5).astype(np.float32),
    )
    is_upper = (y < middle[:, 1])[:, None]
    long = _at(y, top, bottom)
    short = _at(y, np.where(is_upper, top, middle), np.where(is_upper, middle, bottom))
    is_left = long[:, :1] < short[:, :1]
    left, right = np.where(is_left, long, short), np.where(is_left, short, long)

    columns, span = _counted(left[:, 0], right[:, 0], width)
    share = (columns.astype(np.float32) + 0.5 - left[:, 0][span]) / (right - left)[:, 0][span]
    places, change = rows[span] * width + columns, right - left
    depths = left[:, 2][span] + share * change[:, 2][span]
    nearest = np.full(height * width, FAR, np.float32)
    np.minimum.at(nearest, places, depths)

    shown = np.flatnonzero(depths == nearest[places])
    places, span, share = places[shown], span[shown], share[shown]
    picture = np.zeros((3, height * width), np.uint8)
    for plane, start, step in zip(picture, left.T[3:], change.T[3:], strict=True):
        plane[places] = (start[span] + share * step[span]).clip(0, 255)
    return np.dstack(list(picture.reshape(3, height, width))), nearest.reshape(height, width)


def _counted(
    starts: NDArray[np.float32], stops: NDArray[np.float32], limit: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The pixels whose centres lie in each range, and for each the range that it is from."""
    first, last = (np.ceil(each - 0.5).clip(0, limit).astype(np.intp) for each in (starts, stops))
    counts = last - first
    owners = np.arange(len(counts)).repeat(counts)
    return np.arange(len(owners)) + (last - counts.cumsum()).repeat(counts), owners


def _at(
    y: NDArray[np.float32], start: NDArray[np.float32], end: NDArray[np.float32]
) -> NDArray[np.float32]:
    share = (y - start[:, 1]) / np.maximum(end[:, 1] - start[:, 1], 1e-6)
    return np.asarray(start + share[:, None] * (end - start), np.float32)
