"""Looks again at the places where tracks begin and end, since nobody vanishes in mid-picture.

Someone stays covered while their place is unchanged, or while a part of them still shows there,
as legs do under a sign. This also tells which doubtful finds were only scenery.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit._tracking.boxes import Floats
from privkit._tracking.looks import patch
from privkit._tracking.piece import Chain
from privkit._tracking.routes import assumed_at, widened
from privkit._tracking.scraps import Routes
from privkit._tracking.views import Timeline, spaced
from privkit._types.clip import Clip, Frame, Pixels
from privkit._types.geometry import Box
from privkit._types.person import Sighting

_SECONDS_APART, _FAR_APART = 0.2, 10
_IN_VIEW_FROM = 0.35
_LEFT_WITHIN = 0.9
_MOST_MISSES, _IN_THE_WAY = 1, 0.2
_MOST_SCENERY_VIEWS, _SCENERY_UNMOVED = 100, 0.6
_LONGEST_STILL, _LONGEST_IN_PART, _SCENERY_SECONDS = 120.0, 20.0, 2.0
# The window is three times as wide as the box.
_COLUMNS, _ROWS = 30, 28
_OWN = slice(_COLUMNS // 3, -_COLUMNS // 3)
_UNMOVED_LEVELS, _UNMOVED_CONTRAST, _SHOWS_LEVELS = 4, 0.15, 35
_FEWEST_CELLS, _MOST_CHANGED, _FEWEST_EMPTY_VIEWS = 8, 0.5, 3
_EMPTIED_FROM = 0.9
_SCENERY_SCORE, _SCENERY_SHARE = 0.35, 0.9
_NEARBY = np.ones((3, 3), np.uint8)


def cover_remains(
    clip: Clip,
    routes: Routes,
    timeline: Timeline,
    progress: Callable[[float], None],
    *,
    drops_scenery: bool,
) -> None:
    """It takes a pass over the clip, unless everyone came and went by the border or a cut."""
    samples = spaced(timeline.times, _SECONDS_APART)
    watches: list[_Remains | _Scenery] = []
    for chain, route in routes.items():
        if chain.is_sure:
            steps = (step for step in (-1, 1) if _ends_inside(chain, route, timeline, step))
            watches += [_Remains(chain, route, step, samples, timeline) for step in steps]
        elif drops_scenery and _may_be_scenery(chain, timeline):
            watches.append(_Scenery(chain, samples, timeline))
    due, present = defaultdict(list), defaultdict(list)
    for watch in watches:
        for at in watch.windows:
            due[at].append(watch)
    for chain, route in routes.items():
        for at in route.keys() & due.keys() if chain.is_sure else ():
            present[at].append((chain, route[at]))
    for frame in islice(clip, max(due, default=-1) + 1):
        progress(frame.index / len(clip))
        for watch in due.pop(frame.index, ()):
            watch.look(frame, present[frame.index])
            if frame.index == watch.last:
                watch.settle(routes)
                watch.views.clear()


class _Watch:
    """Small pictures of one place, which stays where it is while the camera moves."""

    def __init__(
        self, chain: Chain, index: int, box: Box, frames: list[int], timeline: Timeline
    ) -> None:
        self._chain, self._index, self._box, self._timeline = chain, index, box, timeline
        self.windows: dict[int, Box] = {}
        self.views: dict[int, tuple[Pixels, NDArray[np.bool_]]] = {}
        """Each with the cells in which somebody is known to be."""
        wide = np.add(box, (-box.width, 0, box.width, 0))
        for side in (
            sorted(at for at in frames if at > index),
            sorted((at for at in frames if at < index), reverse=True),
        ):
            path = timeline.path(wide, index, side[-1] if side else index)
            for at in [index, *side]:
                window = Box(*path[abs(at - index)].clip(-1e6, 1e6).round().astype(int).tolist())
                if window.share_inside(timeline.bounds) < _IN_VIEW_FROM:
                    break
                self.windows[at] = window
        self.last = max(self.windows, default=-1)

    def look(self, frame: Frame, present: Sequence[tuple[Chain, Sighting]]) -> None:
        window, taken = self.windows[frame.index], np.zeros((_ROWS, _COLUMNS), bool)
        scale = np.tile((_COLUMNS / window.width, _ROWS / window.height), 2)
        for chain, seen in present:
            is_own_guess = chain is self._chain and seen.basis == "assumed"
            if not is_own_guess and seen.box.intersection(window).area:
                taken[Box.around(*seen.box.moved(-window.left, -window.top) * scale).slices] = True
        self.views[frame.index] = patch(frame.pixels, window, (_COLUMNS, _ROWS)), taken

    def _is_unmoved(self, at: int) -> bool:
        now, then = (self.views[each][0][:, _OWN] for each in (at, self._index))
        return bool(
            cv2.absdiff(now, then).mean() <= _UNMOVED_LEVELS + _UNMOVED_CONTRAST * then.std()
        )


class _Remains(_Watch):
    def __init__(
        self,
        chain: Chain,
        route: dict[int, Sighting],
        step: int,
        samples: list[int],
        timeline: Timeline,
    ) -> None:
        index, self._step = chain.last if step > 0 else chain.first, step
        shot, near = (
            timeline.shot(index),
            _around(index, index, _LONGEST_IN_PART, samples, timeline),
        )
        far = _around(index, index, _LONGEST_STILL, samples, timeline)[::_FAR_APART]
        frames = [*near, *(at for at in far if (at - index) * step > 0)]
        edge = shot[-1] if step > 0 else shot[0]
        frames += [edge] * (abs(timeline.times[edge] - timeline.times[index]) <= _LONGEST_STILL)
        super().__init__(chain, index, route[index].box, frames, timeline)

    def settle(self, routes: Routes) -> None:
        index, step, times = self._index, self._step, self._timeline.times
        empty, place = self._when_empty(), np.array(self._box, float)
        beyond = sorted((at for at in self.views if (at - index) * step > 0), reverse=step < 0)
        is_body = self._chain.is_solid and not self._chain.finds[index].face
        reached, misses = index, 0
        for at, following in zip(beyond, beyond[1:] + beyond[-1:], strict=True):
            is_recent = abs(times[at] - times[index]) <= _LONGEST_IN_PART and is_body
            columns = self._showing(at, empty) if is_recent else np.empty(0)
            if len(columns) or (self._is_unmoved(at) and not self._has_emptied(at, empty)):
                reached, misses = following, 0
                edges = self._box.left + self._box.width * (
                    3 * np.r_[columns, columns + 1] / _COLUMNS - 1
                )
                place[0], place[2] = edges.min(initial=place[0]), edges.max(initial=place[2])
            elif not (is_recent and self.views[at][1].mean() > _IN_THE_WAY):
                misses += 1
            if misses > _MOST_MISSES:
                break
        route, find = routes[self._chain], self._chain.finds[index]
        path = self._timeline.path(place, index, reached)[1:]
        for at, box in zip(range(index + step, reached + step, step), path, strict=True):
            if seen := assumed_at(find, box, self._timeline.bounds):
                route[at] = widened(route.get(at, seen), seen)

    def _when_empty(self) -> Floats:
        """The place before they came or after they left. NaN where it never showed."""
        views = [view for at, view in self.views.items() if (at - self._index) * self._step <= 0]
        free = np.array([np.where(taken[..., None], np.nan, picture) for picture, taken in views])
        counts = np.isfinite(free).sum(axis=0, keepdims=True)
        median = np.take_along_axis(np.sort(free, axis=0), counts // 2, axis=0)
        return np.asarray(np.where(counts >= _FEWEST_EMPTY_VIEWS, median, np.nan)[0])

    def _has_emptied(self, at: int, empty: Floats) -> bool:
        """Behind a sign, so little shows of someone that the place seems unmoved when they go."""
        now, then = (self.views[each][0][:, _OWN] for each in (at, self._index))
        was_theirs = np.abs(empty[:, _OWN] - then).max(axis=2) > _SHOWS_LEVELS
        is_empty = np.abs(empty[:, _OWN] - now).max(axis=2) <= _SHOWS_LEVELS
        return bool(
            was_theirs.sum() >= _FEWEST_CELLS and is_empty[was_theirs].mean() >= _EMPTIED_FROM
        )

    def _showing(self, at: int, empty: Floats) -> NDArray[np.intp]:
        """The columns in which something shows that is no part of the empty place."""
        picture, taken = self.views[at]
        # Beyond any level nearby, since the camera's motion is known only roughly.
        darker, brighter = empty - cv2.dilate(picture, _NEARBY), cv2.erode(picture, _NEARBY) - empty
        differs = (np.abs(empty - picture).max(axis=2) > _SHOWS_LEVELS) & ~taken
        is_solid = (np.maximum(darker, brighter).max(axis=2) > _SHOWS_LEVELS) & ~taken
        shows = (
            differs.sum() >= _FEWEST_CELLS and is_solid.any() and differs.mean() <= _MOST_CHANGED
        )
        return np.flatnonzero(shows & (differs.sum(axis=0) > 2))


class _Scenery(_Watch):
    def __init__(self, chain: Chain, samples: list[int], timeline: Timeline) -> None:
        # Its best find may be of someone who passed by.
        usual = sorted(chain.finds, key=lambda at: chain.finds[at].score)[len(chain.finds) // 2]
        frames = _around(chain.first, chain.last, _SCENERY_SECONDS, samples, timeline)
        frames = frames[:: 1 + len(frames) // _MOST_SCENERY_VIEWS]
        super().__init__(chain, usual, chain.finds[usual].box, frames, timeline)

    def settle(self, routes: Routes) -> None:
        times = [self._timeline.times[at] for at in self.views]
        unmoved = np.mean([self._is_unmoved(at) for at in self.views])
        if max(times) - min(times) >= _SCENERY_SECONDS and unmoved >= _SCENERY_UNMOVED:
            del routes[self._chain]


def _may_be_scenery(chain: Chain, timeline: Timeline) -> bool:
    """The finder changes its mind about it, and over all its looks hardly takes it for a person."""
    frames = _around(chain.first, chain.last, _SCENERY_SECONDS, timeline.searched, timeline)
    total = sum(find.score for find in chain.finds.values())
    return total < _SCENERY_SCORE * len(frames) and len(chain.finds) < _SCENERY_SHARE * len(frames)


def _ends_inside(chain: Chain, route: dict[int, Sighting], timeline: Timeline, step: int) -> bool:
    """As opposed to at a cut, or by walking out of the picture."""
    index, edge = (chain.last, max(route)) if step > 0 else (chain.first, min(route))
    seconds = abs(timeline.times[edge] - timeline.times[index])
    return edge + step in timeline.shot(index) and seconds >= _LEFT_WITHIN


def _around(
    first: int, last: int, seconds: float, frames: list[int], timeline: Timeline
) -> list[int]:
    """Those of the frames that lie near the stretch, in its shot."""
    times, shot = timeline.times, timeline.shot(first)
    start = max(shot.start, bisect_left(times, times[first] - seconds))
    stop = min(shot.stop, bisect_right(times, times[last] + seconds))
    return frames[bisect_left(frames, start) : bisect_left(frames, stop)]
