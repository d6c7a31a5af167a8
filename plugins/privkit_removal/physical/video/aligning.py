"""Lays a plate over part of a frame, matched in place and exposure to the background in view."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Pixels
from privkit_removal.physical.video.plates import OPAQUE, Plane, blanked, bounds_of
from privkit_removal.physical.video.source import Floats, Source, shrunk

# The background around a hole that plates are matched to, as a share of the hole's size.
_CONTEXT, _MIN_CONTEXT_PIXELS = 0.25, 32
# Matching is done on a picture that is halved until it is no larger.
_WORKING_SIDE = 400
_CORNERS, _MIN_CORNERS = 100, 8
_TRACKED_PATCH = (13, 13)
_TRACKING_ENDS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03)
_LOST_TRACK = 2.5
_NEIGHBOURS = 7
# Along the window's longer side.
_CELLS = 32
# In cells.
_MAX_PARALLAX, _PARALLAX_REACH, _EXPOSURE_REACH = 4, 2.5, 2
_BLACK_LEVEL = 8
# Logarithms of ratios of brightness.
_EXPOSURE_SPREAD = 0.06
_OTHER_SCENE_SPREAD = 0.3
_TRUST_IN_OVERALL_EXPOSURE = 0.02


class Piece(NamedTuple):
    box: Box
    """From the window's corner."""
    pixels: Pixels
    opacity: Plane


def windows_around(marked: NDArray[np.bool_]) -> Iterator[tuple[Box, NDArray[np.bool_]]]:
    """For each hole, a window with some background in it, and the hole within that."""
    bounds = Box(0, 0, *marked.shape[::-1])
    _, labels, stats, _ = cv2.connectedComponentsWithStats(marked.view(np.uint8))
    for label, (left, top, width, height, area) in enumerate(stats[1:].tolist(), 1):
        context = max(_MIN_CONTEXT_PIXELS, round(_CONTEXT * area**0.5))
        window = Box(left, top, left + width, top + height).grown(context).intersection(bounds)
        yield window, labels[window.slices] == label


class Surroundings:
    """The background that a frame shows in a window around a hole."""

    def __init__(self, pixels: Pixels, people: NDArray[np.bool_], window: Box) -> None:
        self.window = window
        side = max(window.width, window.height)
        self._step: int = 2 ** max(0, math.ceil(math.log2(side / _WORKING_SIDE)))
        self._small_cell = max(2, side // self._step // _CELLS)
        self._cell = self._small_cell * self._step
        self._clear = ~people[window.slices][:: self._step, :: self._step]
        self._pixels = shrunk(blanked(pixels[window.slices], people[window.slices]), self._step)

    def align(self, source: Source, wanted: NDArray[np.bool_]) -> Piece | None:
        """None if the plate has nothing where it is wanted, or shows another scene."""
        window, step = self.window, self._step
        opacity = source.opacity(window, step)
        if opacity is None:
            return None
        useful = bounds_of(wanted[::step, ::step] & (opacity > 0))
        if not useful.area:
            return None
        small, shared = source.pixels(window, step), self._clear & (opacity > 0)
        gains = self._gains(small, shared)
        if gains is None:
            return None

        box = Box(*(step * edge for edge in useful)).grown(self._cell)
        box = box.intersection(bounds_of(wanted))
        mesh, in_frame = _Mesh(box, self._cell), box.moved(window.left, window.top)
        if source.is_unmoved(window) and in_frame.share_inside(source.plate.box) == 1:
            pixels, opacity = source.plate.pixels(in_frame), source.plate.opacity(in_frame)
        else:
            places = mesh.places + np.array(window[:2], np.float32)
            if not source.is_unmoved(window):
                places += self._parallax(small, shared, mesh.places)
            pixels, opacity = source.sample(*map(mesh.enlarge, cv2.split(source.carry(places))))
        cells = (mesh.places + 0.5) / self._cell - 0.5
        gain = cv2.remap(
            gains, cells[..., 0], cells[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        matched = cv2.multiply(pixels, mesh.enlarge(gain), dtype=cv2.CV_8U)
        return Piece(box, np.asarray(matched, np.uint8), opacity)

    @cached_property
    def _landmarks(self) -> tuple[Plane, Floats]:
        grey = np.asarray(cv2.cvtColor(self._pixels, cv2.COLOR_RGB2GRAY), np.uint8)
        spacing, mask = max(grey.shape) / 20, _trackable(self._clear)
        corners = cv2.goodFeaturesToTrack(grey, _CORNERS, 0.005, spacing, mask=mask)
        return grey, np.asarray([] if corners is None else corners, np.float32).reshape(-1, 2)

    def _parallax(self, small: Pixels, shared: NDArray[np.bool_], places: Floats) -> Floats:
        """How far from each place the camera's motion alone leaves the plate."""
        (ours, here), usable = self._landmarks, _trackable(shared)
        here = here[usable[here[:, 1].astype(int), here[:, 0].astype(int)] > 0]
        if len(here) < _MIN_CORNERS:
            return np.zeros_like(places)
        theirs = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
        gain = (cv2.mean(ours, usable)[0] + 1) / (cv2.mean(theirs, usable)[0] + 1)
        there, went, errors = cv2.calcOpticalFlowPyrLK(
            ours,
            cv2.convertScaleAbs(theirs, alpha=gain),
            here,
            here.copy(),
            winSize=_TRACKED_PATCH,
            maxLevel=2,
            criteria=_TRACKING_ENDS,
        )
        shifts = np.asarray(there.reshape(-1, 2) - here, np.float32) * self._step
        followed = (went.ravel() > 0) & (np.abs(shifts).max(axis=1) < _MAX_PARALLAX * self._cell)
        if followed.sum() < _MIN_CORNERS:
            return np.zeros_like(places)
        followed &= errors.ravel() <= _LOST_TRACK * np.median(errors[followed])
        points, shifts = here[followed] * self._step, shifts[followed]
        # The neighbours' median outvotes a leaf in the wind.
        nearest = _squared_distances(points, points).argsort(axis=1)[:, :_NEIGHBOURS]
        shifts = np.median(shifts[nearest], axis=1)
        distances = _squared_distances(places.reshape(-1, 2), points)
        weights = (distances / (_PARALLAX_REACH * self._cell) ** 2 + 1) ** -3
        blend = np.einsum("pq,qa->pa", weights, shifts) / weights.sum(axis=1, keepdims=True)
        return np.asarray(blend, np.float32).reshape(places.shape)

    def _by_cell(self, picture: Plane) -> Floats:
        cell = self._small_cell
        return cv2.blur(picture, (cell, cell), anchor=(0, 0))[::cell, ::cell].astype(np.float32)

    @cached_property
    def _brightness(self) -> Floats:
        return self._by_cell(self._pixels) + _BLACK_LEVEL

    def _gains(self, small: Pixels, shared: NDArray[np.bool_]) -> Floats | None:
        """For each cell and channel, a factor that varies slowly and hides the seam."""
        whole = self._by_cell(shared * np.uint8(OPAQUE)) == OPAQUE
        if not whole.any():
            return np.ones_like(self._brightness)
        ratios = np.log(self._brightness / (self._by_cell(small) + _BLACK_LEVEL))
        overall = np.median(ratios[whole], axis=0)
        ratios -= overall
        apart = np.abs(ratios).max(axis=2)
        if np.median(apart[whole]) > _OTHER_SCENE_SPREAD:
            return None
        # What differs much is something that moved, and says nothing of the light.
        trust = (whole / (1 + (apart / _EXPOSURE_SPREAD) ** 2) ** 2).astype(np.float32)
        local = cv2.GaussianBlur(ratios * trust[..., None], (0, 0), _EXPOSURE_REACH)
        total = cv2.GaussianBlur(trust, (0, 0), _EXPOSURE_REACH) + _TRUST_IN_OVERALL_EXPOSURE
        return np.asarray(np.exp(overall + local / total[..., None]), np.float32)


class _Mesh:
    """Places a cell apart over a box, at which to work out what varies slowly."""

    def __init__(self, box: Box, cell: int) -> None:
        self._box, self._cell = box, cell
        # A cell to spare on each side, because enlarging does not extrapolate.
        down, across = np.mgrid[: box.height // cell + 3, : box.width // cell + 3]
        centres = (np.dstack([across, down]) - 0.5) * cell - 0.5
        self.places: Floats = (centres + box[:2]).astype(np.float32)

    def enlarge(self, values: NDArray[np.generic]) -> Floats:
        box, cell = self._box, self._cell
        fine = cv2.resize(np.asarray(values, np.float32), None, fx=cell, fy=cell)
        return np.asarray(fine[cell : cell + box.height, cell : cell + box.width], np.float32)


def _trackable(known: NDArray[np.bool_]) -> Plane:
    patch = np.ones(_TRACKED_PATCH, np.uint8)
    return np.asarray(cv2.erode(known.view(np.uint8), patch, borderValue=(0,)), np.uint8)


def _squared_distances(first: Floats, second: Floats) -> Floats:
    across, down = (first[:, None, axis] - second[:, axis] for axis in range(2))
    return across * across + down * down
