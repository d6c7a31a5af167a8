"""From a video and a way to search a frame, to one track for each person."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from privkit._tracking.cutting import Cutter
from privkit._tracking.joining import Joiner
from privkit._tracking.kinship import kin_of
from privkit._tracking.remains import cover_remains
from privkit._tracking.routes import route_of
from privkit._tracking.scraps import absorb_scraps, trim_ends
from privkit._tracking.searching import Search, Searcher
from privkit._tracking.views import Timeline, View
from privkit._types.clip import Clip, Frame
from privkit._types.person import Sighting

T = TypeVar("T")

_FRAMES_AHEAD = 3
_MOST_WAITING, _MOST_WAITING_PIXELS = 30, 20e6
_MOST_STARTED, _MOST_STARTED_PIXELS = 12, 40e6
_SEARCH_SHARE = 0.95


@dataclass(frozen=True)
class Track:
    sightings: dict[int, Sighting]
    might_be: set[int]
    """The earlier tracks that may be the same person, by their places in the list."""
    likely: set[int]
    """The one of those that probably is, if any."""


@dataclass(frozen=True)
class Tracked:
    tracks: list[Track]
    """By first find, then in the order in which the search gave them."""
    key_frames: set[int]


@dataclass(frozen=True)
class HeadStart:
    """The part of a search that needs no other frame, and so can be done for several at once."""

    search: Search
    threads: int


def track(
    clip: Clip,
    search: Search,
    is_key: Callable[[int], bool],
    *,
    progress: Callable[[float], None],
    glance: Search | None = None,
    scout: Search | None = None,
    head_start: HeadStart | None = None,
    looks_again: bool = True,
    drops_scenery: bool = False,
) -> Tracked:
    """`search` gets the key frames and some more.

    `glance` gets every frame first, and its finds count. `scout` gets the frames that are not
    searched, and its finds only say where to search as well.
    """
    timeline = Timeline(clip.box)
    searcher, cutter = (
        Searcher(search, is_key, timeline, glance=glance, scout=scout, looks_again=looks_again),
        Cutter(timeline),
    )
    # Decoding and cutting go on beside the search, which stays in the caller's thread.
    with ThreadPoolExecutor(1) as decoding, ThreadPoolExecutor(1) as cutting:
        waiting: deque[Future[None]] = deque()
        views = _ahead(timeline.views(clip), decoding)
        for moment in searcher.moments(_started(views, head_start) if head_start else views):
            progress(_SEARCH_SHARE * moment.frame.index / len(clip))
            waiting.append(cutting.submit(cutter.add, moment.frame, moment.view, moment.finds))
            while waiting and (
                waiting[0].done()
                or len(waiting) * clip.box.area > _MOST_WAITING_PIXELS
                or len(waiting) > _MOST_WAITING
            ):
                waiting.popleft().result()
        for each in waiting:
            each.result()
    joiner = Joiner(cutter.pieces, cutter.edits, timeline)
    joiner.join()
    routes = {chain: route_of(chain, timeline) for chain in joiner.chains}
    absorb_scraps(routes)
    trim_ends(routes)
    cover_remains(
        clip,
        routes,
        timeline,
        lambda done: progress(_SEARCH_SHARE + (1 - _SEARCH_SHARE) * done),
        drops_scenery=drops_scenery,
    )
    absorb_scraps(routes)
    possible, likely = kin_of(routes, joiner)
    place = {chain: at for at, chain in enumerate(routes)}
    tracks = [
        Track(
            dict(sorted(route.items())),
            {place[c] for c in possible[chain]},
            {place[c] for c in likely[chain]},
        )
        for chain, route in routes.items()
    ]
    return Tracked(tracks, set(timeline.searched))


def _ahead(items: Iterator[T], worker: Executor) -> Iterator[T]:
    coming = deque(worker.submit(next, items, None) for _ in range(_FRAMES_AHEAD))
    while (item := coming.popleft().result()) is not None:
        coming.append(worker.submit(next, items, None))
        yield item


def _started(views: Iterator[tuple[Frame, View]], start: HeadStart) -> Iterator[tuple[Frame, View]]:
    def searched(view: tuple[Frame, View]) -> tuple[Frame, View]:
        start.search(view[0])
        return view

    with ThreadPoolExecutor(start.threads) as workers:
        coming: deque[Future[tuple[Frame, View]]] = deque()
        for view in views:
            coming.append(workers.submit(searched, view))
            if len(coming) > min(_MOST_STARTED, _MOST_STARTED_PIXELS / view[0].box.area):
                yield coming.popleft().result()
        yield from (each.result() for each in coming)
