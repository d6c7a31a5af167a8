"""Grows people's tracks from one key frame to the next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from privkit._tracking.between import assumed, followed, with_swing
from privkit._tracking.looks import Look
from privkit._tracking.pairing import Lead, crossed_by, is_jolted, pair
from privkit._tracking.paths import Path, carry, centres
from privkit._tracking.views import Floats, View, has_dissolved
from privkit._types.clip import Frame
from privkit._types.geometry import Box
from privkit._types.person import Sighting

# How long someone is taken to be there before their first find and after their last.
# Finders miss small people for longer, and their covers hide little else.
_LINGER_SECONDS, LONGEST_LINGER = 1.0, 2.5
_SMALL = 48
_SURE = 0.7


@dataclass(eq=False)
class Track:
    sightings: dict[int, Sighting] = field(default_factory=dict)
    might_be: list["Track"] = field(default_factory=list)
    """Earlier tracks that this one may continue."""

    def cover(self, index: int, new: Sighting) -> None:
        """A frame that has a place already gets a box around both."""
        if old := self.sightings.get(index):
            box = old.box.union(new.box)
            face = new.face and replace(new.face, box=box)
            new = replace(new, box=box, face=face, carried=old.carried + new.carried)
        self.sightings[index] = new


@dataclass(frozen=True)
class _Moment:
    index: int
    time: float


@dataclass(frozen=True, eq=False)
class _Open:
    """A track that may go on, as it stands at the latest key frame."""

    track: Track
    find: Sighting
    found: _Moment
    look: Look
    place: Floats
    speed: Floats
    """In pixels for each frame."""
    usual_change: float | None
    is_sure: bool
    rival_looks: tuple[Look, ...] = ()
    was_jolted: bool = False

    def lead(self, path: Path, now: View) -> Lead:
        return Lead(
            path,
            self.look,
            is_doubtful=not self.is_sure,
            coasting=np.add(self.find.box, np.tile(self.speed, 2) * (now.index - self.found.index)),
            is_jolted=self.was_jolted or is_jolted(path, self.usual_change),
            rival_looks=self.rival_looks,
        )

    def unseen(self, path: Path, crossed: Iterable[Look]) -> "_Open":
        """At the end of a path where the finder did not see them."""
        return replace(
            self,
            place=path.boxes[-1],
            rival_looks=tuple(dict.fromkeys([*self.rival_looks, *crossed])),
            was_jolted=self.was_jolted or is_jolted(path, self.usual_change),
        )


@dataclass(frozen=True)
class Step:
    """What follows from a search of the last of some views. Nothing is changed until `take`."""

    covers: list[tuple[Track, int, Sighting]]
    still_open: list[_Open]


class Tracks:
    def __init__(self, bounds: Box, swing: float) -> None:
        self.all: list[Track] = []
        self._bounds, self._swing = bounds, swing
        self._open: list[_Open] = []

    def cut(self) -> None:
        self._open = []

    def take(self, step: Step) -> None:
        self.all += [each.track for each in step.still_open if not each.track.sightings]
        for track, index, sighting in step.covers:
            track.cover(index, sighting)
        self._open = step.still_open

    def step(
        self,
        earlier: Sequence[View],
        views: Sequence[View],
        frame: Frame,
        finds: Sequence[Sighting],
    ) -> Step:
        """`views` run from the latest key frame to `frame`, and `earlier` ones lead up to them."""
        step, now = Step([], []), views[-1]
        forwards = carry([each.place.tolist() for each in self._open], views)
        known = [each.lead(path, now) for each, path in zip(self._open, forwards, strict=True)]
        fresh = [
            Lead(path.reversed(), Look.of(frame.pixels, find.box), find.score < _SURE)
            for find, path in zip(finds, carry([f.box for f in finds], views[::-1]), strict=True)
        ]
        pairing = pair(known, fresh)
        # In any doubt a find starts a new track, so that `keep` does not pass to a stranger.
        sure = set() if has_dissolved([*earlier, *views]) else pairing.sure
        for j, (find, lead) in enumerate(zip(finds, fresh, strict=True)):
            old = self._open[pairing.pairs[j]] if j in pairing.pairs else None
            near = [self._open[i].track for i in sorted(pairing.near[j])]
            track = old.track if old and j in sure else Track(might_be=near)
            if j not in sure:
                reach = _linger(find) if find.score >= _SURE and not old else 0
                run = [*(each for each in earlier if now.time - each.time <= reach), *views]
                way_back = _way_back(lead.path, run)[::-1]
                self._add(step, track, assumed(find, way_back, run[::-1]), [now.time])
            if old:
                run = [each for each in [*earlier, *views] if each.index >= old.found.index]
                self._bridge(step, track, old, find, (forwards[pairing.pairs[j]], lead.path), run)
            step.covers.append((track, now.index, find))
            step.still_open.append(_opened(track, find, lead, now, old))
        continued = {pairing.pairs[j] for j in sure}
        for i, (old, path) in enumerate(zip(self._open, forwards, strict=True)):
            if i not in continued:
                self._add(step, old.track, assumed(old.find, path.boxes, views), [old.found.time])
            if i not in pairing.pairs.values() and self._lingers(old, path, frame):
                step.still_open.append(old.unseen(path, crossed_by(i, known)))
        return step

    def _bridge(
        self,
        step: Step,
        track: Track,
        old: _Open,
        find: Sighting,
        paths: tuple[Path, Path],
        run: Sequence[View],
    ) -> None:
        """Covers the frames since the last find. `paths` begin at the latest key frame."""
        way_back, now = _way_back(paths[1], run), run[-1]
        if run[0].index != old.found.index:
            self._add(step, track, assumed(find, way_back[::-1], run[::-1]), [now.time])
            return
        ahead = paths[0] if len(paths[0].boxes) == len(run) else carry([old.find.box], run)[0]
        between = followed((old.find, find), (ahead.boxes, way_back), run)
        if track is not old.track:
            between = ((view, replace(seen, basis="assumed")) for view, seen in between)
        self._add(step, track, between, [old.found.time, now.time])

    def _add(
        self,
        step: Step,
        track: Track,
        sightings: Iterable[tuple[View, Sighting]],
        found_times: Sequence[float],
    ) -> None:
        for view, sighting in sightings:
            seconds = min(abs(view.time - time) for time in found_times)
            if roomy := with_swing(sighting, seconds, self._swing, self._bounds):
                step.covers.append((track, view.index, roomy))

    def _lingers(self, old: _Open, path: Path, frame: Frame) -> bool:
        """Someone who keeps still stays covered however long the finder misses them."""
        box = Box(*path.boxes[-1].round().astype(int).tolist()).intersection(self._bounds)
        if not (old.is_sure and box.area):
            return False
        is_recent = frame.time - old.found.time <= _linger(old.find)
        return is_recent or old.look.is_unmoved(Look.of(frame.pixels, box))


def _linger(find: Sighting) -> float:
    is_small_body = not find.face and max(find.box.width, find.box.height) < _SMALL
    return LONGEST_LINGER if is_small_body else _LINGER_SECONDS


def _way_back(path: Path, run: Sequence[View]) -> Floats:
    """A find's path, carried on back to the first view of `run`."""
    (further,) = carry([path.boxes[0].tolist()], run[len(run) - len(path.boxes) :: -1])
    return np.concatenate([further.boxes[:0:-1], path.boxes])


def _opened(track: Track, find: Sighting, lead: Lead, now: View, old: _Open | None) -> _Open:
    boxes, changes = lead.path.boxes, lead.path.changes
    start = np.array(old.find.box) if old else boxes[0]
    frames = now.index - old.found.index if old else max(1, len(changes))
    return _Open(
        track,
        find,
        _Moment(now.index, now.time),
        lead.look,
        place=boxes[-1],
        speed=(centres(boxes[-1]) - centres(start)) / frames,
        usual_change=float(np.median(changes)) if len(changes) else None,
        is_sure=not lead.is_doubtful or bool(old and old.is_sure),
    )
