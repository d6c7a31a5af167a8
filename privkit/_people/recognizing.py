"""Finds a person's own pixels in a frame by how they looked in other frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit._people.grades import POSSIBLE, SURE, best_guess, extent_of, outline_of, without_crumbs
from privkit._types.clip import Frame, Pixels
from privkit._types.geometry import Box, Mask, Outline
from privkit._types.person import Sighting

# Lengths are in the pixels of a snapshot, in which the person's box is this high.
_HEIGHT = 96
_CONTEXT = 32
_SEARCHED, _STEP = 20, 2
_POINTS = 200
# In levels of colour.
_WORST_MISMATCH, _COST_OF_MOVING, _TOLERANCE = 40, 3, 16
_MOST_FRAMES = 0.6

Shape = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One person and their surroundings in one frame, at a small size."""

    time: float
    window: Box
    """The part of the frame that it shows, which may reach outside the frame."""
    pixels: Pixels
    shape: Shape
    """What the segmenter took for them."""
    person: Box

    @classmethod
    def of(cls, seen: Sighting, frame: Frame) -> Self:
        scale = _HEIGHT / max(seen.box.height, seen.box.width)
        window = seen.box.grown(round(_CONTEXT / scale) + 1)
        inside = window.intersection(frame.box)
        whole = np.zeros((window.height, window.width, 3), np.uint8)
        whole[inside.moved(-window.left, -window.top).slices] = frame.pixels[inside.slices]
        size = (round(window.width * scale), round(window.height * scale))
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        pixels = np.asarray(cv2.resize(whole, size, interpolation=method), np.uint8)
        shape = best_guess(seen.region)
        own = shape.within(window) if shape else np.zeros(whole.shape[:2], bool)
        return cls(frame.time, window, pixels, _resized(own, size), seen.box)

    @property
    def scale(self) -> float:
        return len(self.shape) / self.window.height

    @property
    def stature(self) -> float:
        """In the frame's pixels."""
        return max(1, extent_of(self.shape).height) / self.scale


def recognized(now: Snapshot, references: Sequence[Snapshot], bounds: Box) -> Outline:
    """Sure where the pixels look as the person did, and possible where only the shape fits."""
    times, statures = np.transpose(sorted((each.time, each.stature) for each in references))
    stature = float(np.interp(now.time, times, statures))
    placed = [_placed(each, now, stature) for each in references]
    costs = np.array([_mismatch(now.pixels, *each) for each in placed])
    moves = np.mgrid[-_SEARCHED : _SEARCHED + 1 : _STEP, -_SEARCHED : _SEARCHED + 1 : _STEP]
    moves = moves.reshape(2, -1).T
    # Each reference finds its own place, but near the one on which they all agree.
    shared = costs.mean(axis=0) + _COST_OF_MOVING * ((moves / _SEARCHED) ** 2).sum(axis=1)
    votes, reach, alike = (
        np.zeros(now.shape.shape),
        np.zeros_like(now.shape),
        np.zeros_like(now.shape),
    )
    for (pixels, shape), cost in zip(placed, costs, strict=True):
        move = moves[np.argmin(cost + 2 * shared)]
        moved, inside = np.roll(pixels, move, (0, 1)), np.roll(shape, move, (0, 1))
        votes += inside / len(placed)
        reach |= _morphed(inside, cv2.MORPH_DILATE, 3)
        alike |= _looks_like(now.pixels, moved, inside)
    possible = (now.shape & reach) | (votes >= _MOST_FRAMES)
    sure = _tidied(possible & alike) & possible
    box, size = now.window.intersection(bounds), (now.window.width, now.window.height)
    parts = (
        Mask(now.window, _resized(part, size)).within(box) for part in (possible & now.shape, sure)
    )
    return outline_of(np.maximum(next(parts) * POSSIBLE, next(parts) * SURE).astype(np.uint8), box)


def _placed(reference: Snapshot, now: Snapshot, stature: float) -> tuple[Pixels, Shape]:
    """The reference at the size that the person should have by now, in the middle of their box."""
    extent = extent_of(reference.shape)
    trunk = reference.shape[: extent.top + extent.height // 2]
    centre = np.array(
        [np.nonzero(trunk)[1].mean() if trunk.any() else 0, (extent.top + extent.bottom) / 2]
    )
    zoom = stature * now.scale / max(1, extent.height)
    size = now.shape.shape[::-1]
    matrix = np.column_stack([np.eye(2) * zoom, np.divide(size, 2) - centre * zoom])
    shape = cv2.warpAffine(reference.shape.astype(np.float32), matrix, size) > 0.5
    return np.asarray(cv2.warpAffine(reference.pixels, matrix, size), np.uint8), shape


def _mismatch(pixels: Pixels, reference: Pixels, shape: Shape) -> NDArray[np.float64]:
    """For each move of the reference. One pixel can only cost so much, as part may be covered."""
    rows, columns = (each[:: max(1, len(each) // _POINTS)] for each in np.nonzero(shape))
    steps = np.arange(0, 2 * _SEARCHED + 1, _STEP)
    padded = np.pad(pixels, [(_SEARCHED,) * 2] * 2 + [(0, 0)]).astype(np.int16)
    seen = padded[rows + steps[:, None, None], columns + steps[:, None]]
    errors = np.minimum(np.abs(seen - reference[rows, columns]).sum(axis=-1) / 3, _WORST_MISMATCH)
    return np.asarray(errors.sum(axis=-1).ravel() / max(1, len(rows)))


def _looks_like(pixels: Pixels, reference: Pixels, shape: Shape) -> Shape:
    """Where the colour lies among those that the person had close by."""
    near, inside = np.ones((5, 5), np.uint8), shape[..., None]
    low = cv2.erode(np.where(inside, reference, np.uint8(255)), near).astype(np.int16)
    high = cv2.dilate(reference * inside, near).astype(np.int16)
    return np.asarray(((pixels >= low - _TOLERANCE) & (pixels <= high + _TOLERANCE)).all(axis=2))


def _tidied(shape: Shape) -> Shape:
    """Without pinholes, threads and crumbs, which would flicker."""
    return without_crumbs(_morphed(_morphed(shape, cv2.MORPH_CLOSE, 5), cv2.MORPH_OPEN, 3))


def _morphed(shape: Shape, operation: int, side: int) -> Shape:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
    return np.asarray(cv2.morphologyEx(shape.astype(np.uint8), operation, disc) > 0)


def _resized(shape: Shape, size: tuple[int, int]) -> Shape:
    method = cv2.INTER_AREA if size[1] < len(shape) else cv2.INTER_LINEAR
    return np.asarray(
        cv2.resize(shape.view(np.uint8) * np.uint8(255), size, interpolation=method) > 127
    )
