"""A sketch of what a hole hides, in which kerbs, horizons and walls run on through it.

Through each pixel of the hole go rays in every direction. A ray is believed if it meets the same
colours at both ends, and far more so if it meets the same edge, running its own way.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_DIRECTIONS = 60
# How many pixels a ray reads beyond each end, and how many of them give it its colour.
_READ, _NEAREST = 20, 5
# Squared levels: what noise alone makes of a mismatch, and of an edge.
_NOISE, _FAINT_EDGE = 40.0, 25.0
# What a ray pays for an end that leaves the picture.
_OPEN_END = 500.0
# Sky, trees and ground lie in bands, so without an edge to follow a level ray is likelier.
_LEVEL = 1.0
_TWO_THINGS = 1000.0
_SHARPNESS = 4
_NEIGHBOURHOOD = 2.0


class Sketch(NamedTuple):
    planes: Floats
    """The picture with its hole filled."""
    across: Floats
    """For each pixel, the terms xx, xy and yy of the cost of a step across the line there."""


class _Rays(NamedTuple):
    """One direction's ray through each pixel of the hole."""

    values: Floats
    mismatch: Floats
    edge: Floats
    length: Floats


def sketch(planes: Floats, hole: NDArray[np.bool_], usual: Floats) -> Sketch:
    """The first three planes are colours. A ray that meets nothing gives the `usual` values."""
    known = (~hole).astype(np.float32)
    readable = _readable(planes - usual, known)
    rows, columns = np.nonzero(hole)
    places = np.c_[columns, rows].astype(np.float32)
    spot = (rows - rows.min(), columns - columns.min())
    field = np.zeros((spot[0].max() + 1, spot[1].max() + 1, 3), np.float32)
    values = np.zeros((len(rows), planes.shape[2]))
    across, total = np.zeros((len(rows), 3)), np.zeros((len(rows), 1))
    for angle in np.arange(_DIRECTIONS) * np.pi / _DIRECTIONS:
        cos, sin = np.cos(angle), np.sin(angle)
        rays = _cast(readable, hole, places, np.array([[cos, sin], [-sin, cos]], np.float32))
        field[spot] = np.c_[rays.mismatch, rays.edge, np.ones(len(rows))]
        mismatch, edge, count = cv2.GaussianBlur(field, (0, 0), _NEIGHBOURHOOD)[spot].T
        mismatch, edge = mismatch / count + _NOISE, edge / count
        belief = (edge + _FAINT_EDGE * (1 + _LEVEL * cos**8)) / mismatch / rays.length**0.5
        weight = belief[:, None] ** _SHARPNESS
        values += weight * rays.values
        across += weight * (edge / (edge + mismatch))[:, None] * [sin * sin, -sin * cos, cos * cos]
        total += weight
    filled, costs = planes.copy(), np.zeros((*hole.shape, 3), np.float32)
    filled[hole], costs[hole] = usual + values / total, across / total
    return Sketch(filled, costs)


def _readable(planes: Floats, known: Floats) -> list[Floats]:
    """Whether a pixel is known, its colours' slopes in x and y, and its planes; 0 if it is not."""
    blurred = cv2.GaussianBlur(np.dstack([planes[..., :3], known]) * known[..., None], (0, 0), 0.8)
    colours = blurred[..., :3] / (blurred[..., 3:] + 1e-6)
    slopes = [cv2.Sobel(colours, -1, *axis, scale=1 / 4) for axis in ((1, 0), (0, 1))]
    clear = cv2.erode(known, np.ones((3, 3), np.uint8))[..., None]
    return [np.asarray(each * clear) for each in (clear, *slopes, colours, planes[..., 3:])]


def _cast(readable: list[Floats], hole: NDArray[np.bool_], places: Floats, turn: Floats) -> _Rays:
    """In the turned picture a ray is a row, and its stretch inside the hole is a run."""
    turned = places @ turn.T
    corner = turned.min(axis=0).round() - 2
    turned -= corner
    size = (turned.max(axis=0) + 4).astype(int).tolist()
    wide = cv2.dilate(hole.view(np.uint8), np.ones((3, 3), np.uint8))
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    inside = cv2.warpAffine(wide, np.c_[turn.T, corner @ turn], size, flags=flags)
    column, row = turned.round().astype(int).T
    inside[row, column], inside[:, 0], inside[:, -1] = 1, 0, 0
    steps = np.diff(inside.view(np.int8).ravel())
    starts, stops = np.flatnonzero(steps > 0), np.flatnonzero(steps < 0) + 1
    run = np.searchsorted(starts, row * size[0] + column) - 1

    # Each run's two ends, and the pixels beyond them.
    ends = np.stack([starts, stops]) % size[0]
    along = ends[..., None] + np.outer([-1, 1], np.arange(_READ))[:, None]
    beyond = np.stack(np.broadcast_arrays(along, (starts // size[0])[:, None]), axis=-1)
    spots = ((beyond + corner) @ turn).astype(np.float32).reshape(-1, _READ, 2)
    clear, by_x, by_y, colours, others = (
        cv2.remap(each, spots, None, cv2.INTER_LINEAR).reshape(2, len(starts), _READ, -1)
        for each in readable
    )
    seen = clear.sum(axis=2) + 1e-6
    first = clear.cumsum(axis=2) <= _NEAREST
    near = (np.concatenate([colours, others], 3) * first).sum(2) / ((clear * first).sum(2) + 1e-6)
    mean = colours.sum(axis=2) / seen
    spread = (np.square(colours - mean[:, :, None] * clear).sum(axis=2) / seen).sum(axis=2)
    slope = (by_x * turn[1, 0] + by_y * turn[1, 1]).sum(axis=2) / seen

    trust = (seen[..., 0] / (_READ / 2)).clip(max=1)
    both = trust.prod(axis=0)
    differs = np.square(mean[0] - mean[1]).sum(1) / 2 + np.square(slope[0] - slope[1]).sum(1)
    mismatch = both * differs + spread.sum(axis=0) / 2 + _OPEN_END * (1 - both)
    mismatch += 1e3 * _OPEN_END * (trust.max(axis=0) < 0.1)
    lone = (np.square(slope).sum(axis=2) * trust).sum(axis=0) / 2
    edge = both * (slope[0] * slope[1]).sum(axis=1).clip(min=0) + (1 - both) * lone

    to_ends = np.abs(turned[:, 0] - ends[:, run]).astype(np.float32) + 1e-3
    # Ends that differ are two things, which meet halfway. Their mean would be neither.
    steepness = 1 + 5 * differs / (differs + _TWO_THINGS)
    pull = trust[:, run] / to_ends ** steepness[run]
    values = (near[:, run] * pull[..., None]).sum(axis=0) / pull.sum(axis=0)[:, None]
    return _Rays(values, mismatch[run], edge[run], to_ends.sum(axis=0))
