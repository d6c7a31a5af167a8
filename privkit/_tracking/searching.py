"""Decides which frames to search, where the finder is too slow for all of them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from privkit._tracking.boxes import Floats, around, as_array, centres, size_of
from privkit._tracking.views import Grey, Timeline, View
from privkit._types.clip import Frame
from privkit._types.geometry import Box
from privkit._types.person import Sighting

Search = Callable[[Frame], Sequence[Sighting]]

_CHANGED_LEVELS = 20
_SPECK, _STRIDE = np.ones((3, 3), np.uint8), np.ones((9, 9), np.uint8)
# As a share of the picture: about a person who is a tenth of its height.
_SMALLEST_CHANGE = 0.001
# Leaves and water change all the time. A change must stand out from the calmest recent stretch.
_STANDS_OUT, _STRETCHES = 2, 3
_MOST_EMPTY_LOOKS = 2
_EXPLAINED_SHARE = 0.7
_MOST_HELD_BYTES = 300e6


@dataclass(eq=False)
class Moment:
    frame: Frame
    view: View
    finds: Sequence[Sighting] | None = None
    """None unless it was searched, if only at a glance."""
    is_thorough: bool = False
    changed: Grey | None = None
    """Where it differs from the frame before."""


class Searcher:
    """Searches key frames, both sides of each cut, and frames with something unexplained."""

    def __init__(
        self,
        search: Search,
        is_key: Callable[[int], bool],
        timeline: Timeline,
        *,
        glance: Search | None,
        scout: Search | None,
        looks_again: bool,
    ) -> None:
        self._glance, self._scout = glance, scout
        self._search, self._is_key, self._timeline = search, is_key, timeline
        self._looks_again = looks_again
        self._unrest = {
            measure: deque[float](maxlen=_STRETCHES) for measure in (self._passing, self._sudden)
        }

    def moments(self, views: Iterable[tuple[Frame, View]]) -> Iterator[Moment]:
        most_held = max(2, _MOST_HELD_BYTES / (3 * self._timeline.bounds.area))
        held: list[Moment] = []
        for frame, view in views:
            if is_cut := self._timeline.is_cut(frame.index):
                yield from self._finish(held)
                held = []
                for unrest in self._unrest.values():
                    unrest.clear()
            held.append(Moment(frame, view, self._glance(frame) if self._glance else None))
            if is_cut or self._is_key(frame.index) or len(held) > most_held:
                yield from self._finish(held)
                del held[:-1]
        yield from self._finish(held)

    def _finish(self, held: list[Moment]) -> list[Moment]:
        """The first has been given out already if it was searched."""
        fresh = held[bool(held and held[0].is_thorough) :]
        if fresh:
            self._look(held[-1])
        for at, moment in enumerate(held):
            seen = self._scout(moment.frame) if self._scout and not moment.is_thorough else ()
            if seen and not _are_known(seen, _known_places(held, at)):
                self._look(moment)
        if len(held) > 2 and self._looks_again:
            for measure, unrest in self._unrest.items():
                self._look_again(held, measure, unrest)
        self._timeline.searched += [each.frame.index for each in fresh if each.finds is not None]
        return fresh

    def _look(self, moment: Moment) -> Sequence[Sighting]:
        moment.finds, moment.is_thorough = self._search(moment.frame), True
        return moment.finds

    def _look_again(
        self, held: list[Moment], measure: Callable[[list[Moment], int], Grey], unrest: deque[float]
    ) -> None:
        empty_looks, in_vain = 0, 0.0
        while empty_looks < _MOST_EMPTY_LOOKS:
            known = {
                at: _known_places(held, at) for at, each in enumerate(held) if not each.is_thorough
            }
            sizes = {at: _largest(measure(held, at), held[at].view, known[at]) for at in known}
            at = max(sizes, key=sizes.__getitem__, default=0)
            if sizes.get(at, 0) < max(_SMALLEST_CHANGE, _STANDS_OUT * min(unrest, default=0)):
                in_vain = max(in_vain, sizes.get(at, 0))
                break
            if _are_known(self._look(held[at]), known[at]):
                empty_looks, in_vain = empty_looks + 1, max(in_vain, sizes[at])
        unrest.append(in_vain)

    def _passing(self, held: list[Moment], at: int) -> Grey:
        """What neither of the nearest searched frames shows."""
        before, after = _searched_around(held, at)
        return self._differs(held[at], before) & self._differs(held[at], after)

    def _sudden(self, held: list[Moment], at: int) -> Grey:
        """What appears where nothing moved a frame before. This stands out even in a pan."""
        for place in (at - 1, at):
            if place and held[place].changed is None:
                held[place].changed = self._differs(held[place], held[place - 1])
        changed, earlier = held[at].changed, held[at - 1].changed
        assert changed is not None
        if earlier is not None:
            moving = cv2.dilate(cv2.morphologyEx(earlier, cv2.MORPH_OPEN, _SPECK), _STRIDE)
            changed = np.asarray(changed > moving, np.uint8)
        return changed & self._differs(held[at], _searched_around(held, at)[1])

    def _differs(self, moment: Moment, other: Moment) -> Grey:
        """Beyond any level nearby in the other, since the camera's motion is known only roughly."""
        now, before = moment.view.thumbnail, self._timeline.seen_from(other.view, moment.view)
        brighter = cv2.subtract(now, cv2.dilate(before, _SPECK))
        darker = cv2.subtract(cv2.erode(before, _SPECK), now)
        return np.asarray(np.maximum(brighter, darker) > _CHANGED_LEVELS, np.uint8)


def _are_known(finds: Sequence[Sighting], places: Sequence[Box]) -> bool:
    return all(
        any(find.box.share_inside(box) >= _EXPLAINED_SHARE for box in places) for find in finds
    )


def _searched_around(held: list[Moment], at: int) -> tuple[Moment, Moment]:
    before = next(each for each in held[at::-1] if each.is_thorough)
    return before, next(each for each in held[at:] if each.is_thorough)


def _known_places(held: list[Moment], at: int) -> list[Box]:
    """Each find on either side, and the way from it to a find of about its size on the other."""
    first, last = (
        as_array(find.box for find in each.finds or ()) for each in _searched_around(held, at)
    )
    places: list[Floats] = [*first, *last]
    for moment in held[at - 1 : at + 1]:
        places += list(as_array(find.box for find in moment.finds or ()))
    if len(first) and len(last):
        apart = np.linalg.norm(centres(first)[:, None] - centres(last), axis=2)
        for i, j in enumerate(apart.argmin(axis=1)):
            if apart[:, j].argmin() == i and apart[i, j] <= size_of(first[i]):
                places.append(around(first[i], last[j]))
    return [Box.around(*place).grown(round(0.04 * size_of(place))) for place in places]


def _largest(changed: Grey, view: View, known: list[Box]) -> float:
    """The largest patch outside the known places, as a share of the picture."""
    for box in known:
        changed[Box.around(*(edge * view.thumbnail_scale for edge in box)).slices] = 0
    solid = cv2.morphologyEx(changed, cv2.MORPH_OPEN, _SPECK)
    if cv2.countNonZero(solid) < _SMALLEST_CHANGE * changed.size:
        return 0
    areas = cv2.connectedComponentsWithStats(solid)[2][1:, cv2.CC_STAT_AREA]
    return float(np.max(areas, initial=0)) / changed.size
