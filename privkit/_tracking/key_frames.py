"""Walks through a video, and decides which frames to search."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from privkit._tracking.changes import largest_change
from privkit._tracking.stillness import Stillness
from privkit._tracking.track import LONGEST_LINGER, Track
from privkit._tracking.tracks import Step, Tracks
from privkit._tracking.views import View, view_of
from privkit._types.clip import Clip, Frame
from privkit._types.geometry import Box
from privkit._types.person import Sighting

_Search = Callable[[Frame], Sequence[Sighting]]

# As a share of the picture: about a person who is a tenth of its height.
_SMALLEST_CHANGE = 0.001
# Leaves and water change all the time. A change must stand out from the calmest recent stretch.
_STANDS_OUT, _STRETCHES = 2, 3
_MOST_EMPTY_LOOKS = 2
_EXPLAINED_SHARE = 0.7
_MOST_HELD_BYTES = 300e6


@dataclass(frozen=True)
class Tracked:
    tracks: list[Track]
    """By first find, then in the order in which the search gave them."""
    key_frames: set[int]


def track(
    clip: Clip,
    search: _Search,
    is_key: Callable[[int], bool],
    *,
    swing: float,
    progress: Callable[[float], None],
    looks_again: bool = True,
) -> Tracked:
    """Searches the key frames, both sides of each cut, and frames with unexplained change.

    `swing` is how far someone may reach out of their box between finds, as a share of its size.
    """
    walker = _Walker(clip, search, swing, looks_again=looks_again)
    for frame in clip:
        progress(frame.index / len(clip))
        walker.add(frame, is_key=is_key(frame.index) or frame.index == len(clip) - 1)
    return Tracked(walker.tracks.all, set(walker.searched))


class _Walker:
    def __init__(self, clip: Clip, search: _Search, swing: float, *, looks_again: bool) -> None:
        self.tracks = Tracks(clip.box, swing)
        self.searched: list[int] = []
        self._search, self._looks_again = search, looks_again
        self._most_held = max(2, _MOST_HELD_BYTES / (3 * clip.box.area))
        self._earlier: list[View] = []
        self._views: list[View] = []
        """From the latest key frame on, as are the frames."""
        self._frames: list[Frame] = []
        self._stillness: Stillness | None = None
        self._unrest: deque[float] = deque(maxlen=_STRETCHES)
        """For each recent stretch between key frames, the largest change that was nobody."""
        self._stretch_unrest, self._empty_looks = 0.0, 0

    def add(self, frame: Frame, *, is_key: bool) -> None:
        view = view_of(frame, self._views[-1] if self._views else None)
        if view.is_cut and self._views:
            if len(self._views) > 1:
                self._end_stretch()
            self.tracks.cut(self._frames[-1], frame, view)
            self._earlier, self._views, self._frames, self._stillness = [], [], [], None
            self._unrest.clear()
        self._stillness = self._stillness or Stillness(view)
        self._stillness.add(view)
        self._views.append(view)
        self._frames.append(frame)
        if view.is_cut or is_key or len(self._frames) > self._most_held:
            self._end_stretch()

    def _end_stretch(self) -> None:
        has_frames_between = len(self._views) > 2
        self._stretch_unrest, self._empty_looks = 0.0, 0
        self._reach(len(self._views) - 1)
        if has_frames_between:
            self._unrest.append(self._stretch_unrest)
        if self._stillness:
            self.tracks.reach_back(self._stillness)

    def _reach(self, end: int, finds: Sequence[Sighting] | None = None) -> None:
        """Makes a key frame of the one at this place in the held frames."""
        frame = self._frames[end]
        finds = self._look(frame) if finds is None else finds
        while True:
            views = self._views[: frame.index - self._views[0].index + 1]
            step = self.tracks.step(self._earlier, views, frame, finds)
            if not (again := self._look_again(step, views)):
                break
            self._reach(*again)
        self.tracks.take(step)
        passed = len(views) - 1
        # A gap is bridged from the last find, which is up to a key frame more than that ago.
        oldest = views[0].time - LONGEST_LINGER
        self._earlier = [each for each in self._earlier + views[:-1] if each.time >= oldest]
        del self._views[:passed], self._frames[:passed]

    def _look(self, frame: Frame) -> Sequence[Sighting]:
        self.searched.append(frame.index)
        return self._search(frame)

    def _look_again(
        self, step: Step, views: Sequence[View]
    ) -> tuple[int, Sequence[Sighting]] | None:
        if not self._looks_again or self._empty_looks >= _MOST_EMPTY_LOOKS:
            return None
        covered: dict[int, list[Box]] = defaultdict(list)
        for _, index, sighting in step.covers:
            covered[index] += [sighting.box, *sighting.carried]
        place, size = largest_change(views, covered)
        if size < max(_SMALLEST_CHANGE, _STANDS_OUT * min(self._unrest, default=0)):
            self._stretch_unrest = max(self._stretch_unrest, size)
            return None
        finds, boxes = self._look(self._frames[place]), covered[views[place].index]
        shares = (max((find.box.share_inside(box) for box in boxes), default=0) for find in finds)
        if min(shares, default=1) >= _EXPLAINED_SHARE:
            self._stretch_unrest = max(self._stretch_unrest, size)
            self._empty_looks += 1
        return place, finds
