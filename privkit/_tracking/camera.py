"""The camera's motion from frame to frame, and the cuts where there is none to be found."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit._types.clip import Pixels
from privkit._types.geometry import Box

_MIN_CORNERS = 12
_TRACKED_PATCH = (15, 15)
# In pixels of the working size.
_CLEAR_OF_PEOPLE = 8
_ROUND_TRIP = 1.0
_ON_THE_PLANE = 2.0
_STILL = 0.15
_NEW_ANCHOR_AFTER = 12
_MIN_SHARE_FOLLOWED = 0.25
# Two views of one scene agree in most places, when blurred and brought to one brightness.
_SAME_LEVELS, _SAME_SCENE_SHARE = 16, 0.7
_PLAIN_LEVELS, _PLAIN_SCENE_SHARE = 6, 0.9
_MIN_BACKGROUND = 0.02
_MAX_ZOOM = 2.0

Matrix = NDArray[np.float64]
"""A homography between two frames' pixel coordinates."""


@dataclass(frozen=True)
class _View:
    grey: NDArray[np.uint8]
    background: NDArray[np.uint8]


class CameraMotion:
    """Give it each frame in turn with `follow`. A way is a 3x3 homography between two frames.

    It works on copies whose longer side is at most `side`, and follows up to `corners` points.
    Less of either is quicker and less exact.
    """

    def __init__(self, bounds: Box, *, side: int = 640, corners: int = 200) -> None:
        self._corners = corners
        scale = min(1, side / max(bounds.width, bounds.height))
        self._size = (max(1, round(bounds.width * scale)), max(1, round(bounds.height * scale)))
        across, down = self._size[0] / bounds.width, self._size[1] / bounds.height
        self._shrink = np.array(
            [[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]]
        )
        # For each frame, the way to the one before it. None where a shot starts.
        self._steps: list[Matrix | None] = []
        # Frames are compared with an anchor, since errors would add up from one to the next.
        self._anchor: _View | None = None
        self._previous: _View | None = None
        self._previous_to_anchor: Matrix = np.eye(3)

    def follow(self, pixels: Pixels, people: NDArray[np.bool_]) -> None:
        """Take the next frame. `people` is true wherever it is known to show no background."""
        view = self._view(pixels, people)
        to_anchor = _register(view, self._anchor, self._corners) if self._anchor else None
        if to_anchor is None and self._previous and self._previous is not self._anchor:
            self._anchor, self._previous_to_anchor = self._previous, np.eye(3)
            to_anchor = _register(view, self._previous, self._corners)
        if to_anchor is None:
            self._steps.append(None)
        else:
            step = np.linalg.solve(self._previous_to_anchor, to_anchor)
            self._steps.append(np.linalg.inv(self._shrink) @ step @ self._shrink)
        if to_anchor is None or self.travel(to_anchor, Box(0, 0, *self._size)) > _NEW_ANCHOR_AFTER:
            self._anchor, to_anchor = view, np.eye(3)
        self._previous, self._previous_to_anchor = view, to_anchor

    def step_back(self, index: int) -> Matrix | None:
        """The way to the frame before. None at a cut, or where the camera could not be followed."""
        return self._steps[index] if index < len(self._steps) else None

    def is_at_a_cut(self, index: int) -> bool:
        """Whether this frame is the first or the last of its shot."""
        return self.step_back(index) is None or self.step_back(index + 1) is None

    def before(self, index: int) -> Iterator[tuple[int, Matrix]]:
        """This frame and the earlier ones of its shot, nearest first, each with the way to it."""
        way: Matrix = np.eye(3)
        yield index, way
        while (step := self.step_back(index)) is not None:
            index, way = index - 1, step @ way
            yield index, way

    def after(self, index: int) -> Iterator[tuple[int, Matrix]]:
        """The later frames of its shot, nearest first, each with the way to it."""
        way: Matrix = np.eye(3)
        while (step := self.step_back(index + 1)) is not None:
            index, way = index + 1, np.linalg.inv(step) @ way
            yield index, way

    @staticmethod
    def travel(way: Matrix, box: Box) -> float:
        """The furthest that a corner of the box moves."""
        corners = _corners(box)
        return float(np.abs(cv2.perspectiveTransform(corners[None], way)[0] - corners).max())

    @staticmethod
    def footprint(way: Matrix, box: Box) -> Box | None:
        """Where the box lies in the other frame. None if the view is too different to be of use."""
        moved = np.c_[_corners(box), np.ones(4)] @ way.T
        if not (moved[:, 2] > 0).all():
            return None
        corners = moved[:, :2] / moved[:, 2:]
        if not np.abs(corners).max() < np.iinfo(np.int16).max:
            return None
        there = Box.around(*corners.min(axis=0), *corners.max(axis=0))
        zooms = (there.width / box.width, there.height / box.height)
        return there if all(1 / _MAX_ZOOM <= zoom <= _MAX_ZOOM for zoom in zooms) else None

    def _view(self, pixels: Pixels, people: NDArray[np.bool_]) -> _View:
        grey, marked = (
            np.asarray(cv2.resize(plane, self._size, interpolation=cv2.INTER_AREA), np.uint8)
            for plane in (cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), people * np.uint8(255))
        )
        near = cv2.dilate(marked, np.ones((2 * _CLEAR_OF_PEOPLE + 1,) * 2, np.uint8))
        return _View(grey, (near == 0).view(np.uint8))


def _corners(box: Box) -> NDArray[np.float64]:
    return np.array([(x, y) for x in (box.left, box.right) for y in (box.top, box.bottom)], float)


def _register(view: _View, other: _View, corners: int) -> Matrix | None:
    way = _fit(view, other, corners)
    if way is not None and _agreement(view, other, way, _SAME_LEVELS) >= _SAME_SCENE_SHARE:
        return way
    # A plain wall has nothing to follow.
    is_same = _agreement(view, other, np.eye(3), _PLAIN_LEVELS) >= _PLAIN_SCENE_SHARE
    return np.eye(3) if is_same else None


def _fit(view: _View, other: _View, corners: int) -> Matrix | None:
    spacing = max(3, max(view.grey.shape) // round(3.5 * corners**0.5))
    here = cv2.goodFeaturesToTrack(view.grey, corners, 0.003, spacing, mask=view.background)
    if here is None or len(here) < _MIN_CORNERS:
        return None
    # Lucas and Kanade's method takes a change of exposure for motion.
    gain = (cv2.mean(view.grey, view.background)[0] + 1) / (
        cv2.mean(other.grey, other.background)[0] + 1
    )
    grey = cv2.convertScaleAbs(other.grey, alpha=gain)
    track = partial(cv2.calcOpticalFlowPyrLK, winSize=_TRACKED_PATCH, maxLevel=4)
    there, went, _ = track(view.grey, grey, here, here.copy())
    back, came, _ = track(grey, view.grey, there, there.copy())
    here, there, back = (points.reshape(-1, 2) for points in (here, there, back))
    followed = (went.ravel() > 0) & (came.ravel() > 0)
    followed &= np.linalg.norm(back - here, axis=1) < _ROUND_TRIP
    if followed.sum() < max(_MIN_CORNERS, _MIN_SHARE_FOLLOWED * len(here)):
        return None
    here, there = here[followed], there[followed]
    if np.median(np.linalg.norm(there - here, axis=1)) < _STILL:
        return np.eye(3)
    way, _ = cv2.findHomography(here, there, cv2.USAC_MAGSAC, _ON_THE_PLANE)
    if way is None:
        return None
    way = np.asarray(way / way[2, 2], np.float64)
    return way if CameraMotion.footprint(way, Box(0, 0, *view.grey.shape[::-1])) else None


def _agreement(view: _View, other: _View, way: Matrix, levels: int) -> float:
    """The share of the background that both views show alike."""
    grey, background = (
        cv2.warpPerspective(plane, way, plane.shape[::-1], flags=cv2.WARP_INVERSE_MAP)
        for plane in (other.grey, other.background)
    )
    shared = np.logical_and(background[::4, ::4], view.background[::4, ::4])
    if shared.mean() < _MIN_BACKGROUND:
        return 0
    ours, theirs = (cv2.blur(each, (7, 7))[::4, ::4][shared] + 1.0 for each in (view.grey, grey))
    gain = np.clip(np.median(ours / theirs), 0.8, 1.25)
    return float((np.abs(ours - gain * theirs) <= levels).mean())
