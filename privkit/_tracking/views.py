"""Small grey copies of frames, where the shots begin, and how the picture moves."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit._tracking.boxes import Floats, centres, shifted, sides
from privkit._tracking.camera import CameraMotion
from privkit._types.clip import Clip, Frame
from privkit._types.geometry import Box

Grey: TypeAlias = NDArray[np.uint8]

_FLOW_SIDE, _THUMBNAIL_SIDE = 960, 256
_CORNERS = 40
_CUT_BELOW = 0.6
# A variance in levels under which a picture is blank, and like any other blank one.
_BLANK = 20
_RELIT_LEVELS = 25
# With less than this share of it changed, a picture shows the same scene.
_ONE_WALKER, _SAME_LEVELS = 0.3, 12
# Shares of a box: a trunk, or the middle of a face. The rest is often background.
_POINTS = np.stack(np.meshgrid([0.35, 0.5, 0.65], [0.2, 0.35, 0.5, 0.65]), -1).reshape(-1, 2)
_FLOW_REACH = 64
_STILL = np.eye(3)


@dataclass(frozen=True, eq=False)
class View:
    index: int
    time: float
    grey: Grey
    scale: float
    """Pixels of `grey` for each pixel of the frame."""
    thumbnail: Grey
    thumbnail_scale: float

    def crop(self, box: Floats, size: tuple[int, int]) -> Floats:
        """All zeros for a box outside the picture."""
        inside = self.grey[Box.around(*box * self.scale).slices]
        if not inside.size:
            return np.zeros(size[::-1])
        step = max(1, min(inside.shape[0] // size[1], inside.shape[1] // size[0]) // 3)
        # Bilinear, and then by a whole factor, is several times quicker than by area at once.
        twice = cv2.resize(inside[::step, ::step], (2 * size[0], 2 * size[1]))
        return cv2.resize(twice, size, interpolation=cv2.INTER_AREA).astype(float)


class Timeline:
    """What is remembered of every frame: its time, its shot, and the camera's step to it."""

    def __init__(self, bounds: Box) -> None:
        self.bounds = bounds
        self.times: list[float] = []
        self.searched: list[int] = []
        self._shot_of: list[int] = []
        self._cuts: list[int] = []
        self._steps: list[Floats] = []
        self._levels: list[float] = []
        self.likeness = lru_cache(maxsize=16)(self._likeness)

    def views(self, clip: Clip) -> Iterator[tuple[Frame, View]]:
        """Goes through the clip, and fills the timeline in."""
        camera, before = None, None
        for frame in clip:
            view = _view_of(frame)
            height, width = view.thumbnail.shape
            camera = camera or CameraMotion(Box(0, 0, width, height), corners=_CORNERS)
            colour = np.asarray(cv2.cvtColor(view.thumbnail, cv2.COLOR_GRAY2RGB), np.uint8)
            camera.follow(colour, np.zeros((height, width), bool))
            self._steps.append(_as_step(camera.step_back(view.index), view))
            if not before or self.likeness(before, view) < _CUT_BELOW:
                self._cuts.append(view.index)
                self._steps[-1] = _STILL
            self._shot_of.append(len(self._cuts) - 1)
            self._levels.append(float(np.median(view.thumbnail[::4, ::4])))
            self.times.append(view.time)
            yield frame, (before := view)

    def shot(self, index: int) -> range:
        """The frames between the same two cuts, as far as they are known."""
        cuts = self._cuts[self._shot_of[index] : self._shot_of[index] + 2]
        return range(cuts[0], cuts[1] if len(cuts) > 1 else len(self.times))

    def is_cut(self, index: int) -> bool:
        return self._cuts[self._shot_of[index]] == index

    def is_relit(self, first: int, last: int) -> bool:
        """Whether the brightness leapt on the way, as at a cut on one set, and stayed so."""
        return abs(self._levels[last] - self._levels[first]) > _RELIT_LEVELS and bool(
            np.abs(np.diff(self._levels[first : last + 1])).max() > _RELIT_LEVELS
        )

    def seconds_to_next_look(self, index: int, step: int) -> float:
        """From a frame that was searched, forwards or backwards."""
        place = min(max(0, bisect_left(self.searched, index) + step), len(self.searched) - 1)
        return abs(self.times[self.searched[place]] - self.times[index])

    def ways(self, start: int, end: int) -> Floats:
        """The camera's way from `start` to each frame up to `end`, forwards or backwards."""
        first, last = sorted((start, end))
        steps = self._steps[first + 1 : last + 1]
        if all(step is _STILL for step in steps):
            return np.broadcast_to(_STILL, (len(steps) + 1, 3, 3))
        ways = [_STILL]
        for step in steps if start < end else np.linalg.inv(steps[::-1]):
            ways.append(step @ ways[-1])
        return np.array(ways)

    def path(self, box: Floats, start: int, end: int) -> Floats:
        """Where a thing that stands still is, in each frame from `start` to `end`."""
        return moved(box, self.ways(start, end))

    def seen_from(self, other: View, view: View) -> Grey:
        """The other's thumbnail, moved as the camera moved. The view fills in what it lacks."""
        way = self.ways(other.index, view.index)[-1, :2].copy()
        way[:, 2] *= view.thumbnail_scale
        beyond, border = view.thumbnail.copy(), cv2.BORDER_TRANSPARENT
        warped = cv2.warpAffine(other.thumbnail, way, beyond.shape[::-1], beyond, borderMode=border)
        return np.asarray(warped, np.uint8)

    def _likeness(self, other: View, view: View) -> float:
        """1 for the same scene at any brightness, so that a flash is no cut."""
        # Before a plain wall, one walker is all that the picture has to go by.
        if (cv2.absdiff(other.thumbnail, view.thumbnail) > _SAME_LEVELS).mean() < _ONE_WALKER:
            return 1
        pictures = self.seen_from(other, view), view.thumbnail
        first, second = (cv2.blur(each, (5, 5))[::2, ::2].astype(np.float32) for each in pictures)
        shared = np.mean((first - first.mean()) * (second - second.mean()))
        return float((2 * shared + _BLANK) / (first.var() + second.var() + _BLANK))

    def flow(self, boxes: Floats, first: View, second: View) -> tuple[Floats, Floats]:
        """The boxes one frame on, or NaN where lost, and how much each changed, in levels."""
        start = ((boxes[:, None, :2] + _POINTS * sides(boxes)[:, None]) * first.scale).reshape(
            -1, 2
        )
        pan = centres(moved(boxes, self.ways(first.index, second.index)[-1])) - centres(boxes)
        guess = start + np.repeat(pan * first.scale, len(_POINTS), axis=0)
        shifts, changes = _follow_points(first.grey, second.grey, start, guess)
        shift = _lower_share(shifts.reshape(len(boxes), -1, 2), 0.5) / first.scale
        # A cut changes all of a box, and a limb or a post only part of it.
        change = _lower_share(changes.reshape(len(boxes), -1, 1), 0.3)[:, 0]
        return shifted(boxes, shift), np.nan_to_num(change)


def spaced(times: Sequence[float], seconds: float) -> list[int]:
    """The first frame, and then one each time that so many seconds have passed."""
    frames = [0]
    for index, time in enumerate(times):
        if index and time - times[frames[-1]] >= 0.99 * seconds:
            frames.append(index)
    return frames


def moved(boxes: Floats, ways: Floats) -> Floats:
    """Boxes stay upright, so a turn of the camera only moves them."""
    middle = (ways[..., :2, :2] @ centres(boxes)[..., None])[..., 0] + ways[..., :2, 2]
    half = sides(boxes) / 2 * np.hypot(ways[..., 0, 0], ways[..., 1, 0])[..., None]
    return np.concatenate([middle - half, middle + half], axis=-1)


def grey_of(frame: Frame) -> tuple[Grey, float]:
    """With its scale."""
    return _shrunk(np.asarray(cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2GRAY), np.uint8), _FLOW_SIDE)


def _view_of(frame: Frame) -> View:
    grey, scale = grey_of(frame)
    thumbnail, further = _shrunk(grey, _THUMBNAIL_SIDE)
    return View(frame.index, frame.time, grey, scale, thumbnail, scale * further)


def _shrunk(grey: Grey, side: int) -> tuple[Grey, float]:
    """By a whole factor, which is several times quicker than any other."""
    factor = min(-(-max(grey.shape) // side), *grey.shape)
    height, width = (each // factor for each in grey.shape)
    whole = grey[: height * factor, : width * factor]
    small = cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)
    return np.asarray(small, np.uint8), 1 / factor


def _as_step(way_back: Floats | None, view: View) -> Floats:
    """In the frame's pixels, and without perspective, whose errors grow over many steps."""
    if way_back is None or np.allclose(way_back, _STILL):
        return _STILL
    here = np.array([(1, 1), (3, 1), (1, 3), (3, 3)]) / 4 * view.thumbnail.shape[::-1]
    before = cv2.perspectiveTransform(here[None], way_back)[0]
    fit = np.linalg.lstsq(np.column_stack([before, np.ones(4)]), here)[0].T
    return np.vstack([fit * (1, 1, 1 / view.thumbnail_scale), (0, 0, 1)])


def _follow_points(
    first: Grey, second: Grey, start: Floats, guess: Floats
) -> tuple[Floats, Floats]:
    """Each point's shift and how much its surroundings changed, both NaN where it was lost."""
    both = np.vstack([start, guess])
    window = Box.around(*both.min(axis=0), *both.max(axis=0)).grown(_FLOW_REACH)
    if not first[window.slices].size:
        return np.full_like(start, np.nan), np.full(len(start), np.nan)
    corner = np.maximum(window[:2], 0)
    here, there = (np.ascontiguousarray(each - corner, np.float32) for each in (start, guess))
    reached, found, change = cv2.calcOpticalFlowPyrLK(
        first[window.slices],
        second[window.slices],
        here,
        there,
        winSize=(15, 15),
        maxLevel=3,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    is_found = found.astype(bool).reshape(-1, 1)
    shifts = np.where(is_found, reached - here, np.nan)
    return shifts.astype(float), np.where(is_found[:, 0], change.ravel(), np.nan).astype(float)


def _lower_share(values: Floats, share: float) -> Floats:
    """For each box, the value under which this share of its points lie, without the lost ones."""
    places = (np.isfinite(values).sum(axis=1, keepdims=True) * share).astype(int)
    return np.take_along_axis(np.sort(values, axis=1), places, axis=1)[:, 0]
