"""Small grey copies of frames, and how the camera moved from one to the next."""

from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit._types.clip import Frame
from privkit._types.geometry import Box

Floats: TypeAlias = NDArray[np.float64]
Grey: TypeAlias = NDArray[np.uint8]

_FLOW_SIDE = 960
_THUMBNAIL_SIDE = 256
_GRID = 9
_CUT_BELOW = 0.6
# A variance in levels under which a picture is blank, and like any other blank one.
_BLANK = 20


@dataclass(frozen=True, eq=False)
class View:
    index: int
    time: float
    grey: Grey
    scale: float
    """Pixels of `grey` for each pixel of the frame."""
    thumbnail: Grey
    camera: Floats
    """From the first thumbnail of the shot to this one, as a 3x3 matrix."""
    is_cut: bool

    def in_thumbnail(self, box: Box) -> Box:
        scale = self.scale * self.thumbnail.shape[1] / self.grey.shape[1]
        left, top, right, bottom = Box.around(*(edge * scale for edge in box))
        return Box(left, min(top, len(self.thumbnail) - 1), right, bottom)


def grey_of(frame: Frame) -> tuple[Grey, float]:
    """With its scale."""
    return _shrunk(np.asarray(cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2GRAY), np.uint8), _FLOW_SIDE)


def view_of(frame: Frame, before: View | None) -> View:
    grey, scale = grey_of(frame)
    thumbnail = _shrunk(grey, _THUMBNAIL_SIDE)[0]
    camera, is_cut = np.eye(3), True
    if before:
        step = _camera_step(before.thumbnail, thumbnail)
        is_cut = likeness(_warped(before.thumbnail, step, thumbnail), thumbnail) < _CUT_BELOW
        camera = camera if is_cut else step @ before.camera
    return View(frame.index, frame.time, grey, scale, thumbnail, camera, is_cut)


def as_seen_from(other: View, view: View) -> Grey:
    """The other's thumbnail, moved as the camera moved."""
    return _warped(other.thumbnail, view.camera @ np.linalg.inv(other.camera), view.thumbnail)


def _warped(picture: Grey, matrix: Floats, beyond: Grey) -> Grey:
    """What the picture does not reach is taken from `beyond`."""
    size, border = picture.shape[::-1], cv2.BORDER_TRANSPARENT
    moved = cv2.warpAffine(picture, matrix[:2], size, beyond.copy(), borderMode=border)
    return np.asarray(moved, np.uint8)


def follow_points(first: Grey, second: Grey, points: Floats) -> tuple[Floats, Floats]:
    """Each point's shift and how much its surroundings changed, both NaN where it was lost."""
    start = points.astype(np.float32).reshape(-1, 1, 2)
    end, found, change = cv2.calcOpticalFlowPyrLK(
        first, second, start, start.copy(), winSize=(15, 15), maxLevel=4
    )
    is_found = found.astype(bool)
    shifts = np.where(is_found, (end - start)[:, 0], np.nan)
    return shifts.astype(float), np.where(is_found, change, np.nan)[:, 0].astype(float)


def _shrunk(grey: Grey, side: int) -> tuple[Grey, float]:
    scale = min(1, side / max(grey.shape))
    size = [max(1, round(each * scale)) for each in grey.shape[::-1]]
    return np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), np.uint8), scale


def _camera_step(first: Grey, second: Grey) -> Floats:
    along = (np.arange(_GRID) + 0.5) / _GRID
    points = np.stack(np.meshgrid(along, along), -1).reshape(-1, 2) * first.shape[::-1]
    shifts, _ = follow_points(first, second, points)
    found = ~np.isnan(shifts[:, 0])
    if found.sum() < _GRID:
        return np.eye(3)
    ends = (points + shifts)[found]
    matrix, _ = cv2.estimateAffinePartial2D(points[found], ends, ransacReprojThreshold=0.5)
    is_sound = matrix is not None and 0.5 < np.linalg.det(matrix[:, :2]) < 2
    return np.vstack([matrix, [0, 0, 1]]) if is_sound else np.eye(3)


def likeness(first: Grey, second: Grey) -> float:
    """1 for the same picture at any brightness, so that a flash is no cut."""
    one, other = (cv2.blur(each, (5, 5))[::2, ::2].astype(np.float32) for each in (first, second))
    shared = np.mean((one - one.mean()) * (other - other.mean()))
    return float((2 * shared + _BLANK) / (one.var() + other.var() + _BLANK))
