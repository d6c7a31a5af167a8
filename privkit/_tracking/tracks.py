"""Grows people's tracks from one key frame to the next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from privkit._tracking.between import assumed, followed, with_swing
from privkit._tracking.dissolves import has_dissolved
from privkit._tracking.looks import Look
from privkit._tracking.pairing import Lead, crossed_by, is_alike, pair
from privkit._tracking.paths import Path, carry
from privkit._tracking.stillness import Stillness
from privkit._tracking.track import OpenTrack, Track, as_box, linger_seconds
from privkit._tracking.views import Floats, View
from privkit._types.clip import Frame
from privkit._types.geometry import Box
from privkit._types.person import Sighting

_SURE = 0.7
_SAME_PLACE_IOU = 0.3
# Between the looks of one place on both sides of a cut that has left it alone.
_UNCUT_LEVELS = 10


@dataclass(frozen=True)
class Step:
    """What follows from a search of the last of some views. Nothing is changed until `take`."""

    covers: list[tuple[Track, int, Sighting]]
    still_open: list[OpenTrack]


class Tracks:
    def __init__(self, bounds: Box, swing: float) -> None:
        self.all: list[Track] = []
        self._bounds, self._swing = bounds, swing
        self._open: list[OpenTrack] = []
        self._cut_off: list[OpenTrack] = []

    def cut(self, before: Frame, after: Frame, view: View) -> None:
        """A passing van looks like a cut too, so whoever's place is unchanged stays covered."""
        self._cut_off = [each for each in self._cut_off + self._open if _is_recent(each, after)]
        staying = []
        for old in self._open:
            box = as_box(old.place, self._bounds)
            looks = [Look.of(frame.pixels, box) for frame in (before, after) if box.area]
            if looks and looks[0].distance(looks[1]) <= _UNCUT_LEVELS and _is_recent(old, after):
                step = Step([], [])
                path = np.array([old.place, old.place])
                self._add(step, old.track, assumed(old.find, path, [view, view]), [old.found.time])
                self.take(step)
                staying.append(replace(old, was_jolted=True))
        self._open = staying

    def reach_back(self, stillness: Stillness) -> None:
        """Someone newly found who has not moved for a while was there all that time."""
        for new in self._open:
            if new.is_sure and new.began == new.found.index and not new.track.might_be:
                first = min(new.track.sightings)
                seen = new.track.sightings[first]
                face = seen.face and replace(seen.face, score=0)
                earlier = replace(seen, mask=None, face=face, basis="assumed")
                new.track.sightings |= dict.fromkeys(
                    range(stillness.since(new.find.box), first), earlier
                )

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
        sure = set()
        for j in pairing.sure:
            began = self._open[pairing.pairs[j]].began
            if not has_dissolved([v for v in [*earlier, *views] if v.index >= began], finds[j].box):
                sure.add(j)
        olds = {j: self._open[i] for j, i in pairing.pairs.items()}
        runs = [
            [each for each in [*earlier, *views] if each.index >= olds[j].found.index]
            if j in olds
            else [*(each for each in earlier if now.time - each.time <= _reach(find)), *views]
            for j, find in enumerate(finds)
        ]
        ways_back = _ways_back([each.path for each in fresh], runs)
        for j, (find, lead) in enumerate(zip(finds, fresh, strict=True)):
            old, run, way_back = olds.get(j), runs[j], ways_back[j]
            near = [self._open[i].track for i in sorted(pairing.near[j])]
            near += [
                each.track
                for each in self._cut_off
                if _is_recent(each, frame)
                and find.box.iou(each.find.box) >= _SAME_PLACE_IOU
                and is_alike(each.look, lead.look)
            ]
            track = old.track if old and j in sure else Track(might_be=near)
            if j not in sure:
                boxes, seen_in = (lead.path.boxes, views) if old else (way_back, run)
                self._add(step, track, assumed(find, boxes[::-1], seen_in[::-1]), [now.time])
            if old:
                self._bridge(step, track, old, find, (forwards[pairing.pairs[j]], way_back), run)
            step.covers.append((track, now.index, find))
            step.still_open.append(OpenTrack.at(track, find, lead, now, old))
        continued = {pairing.pairs[j] for j in sure}
        for i, (old, path) in enumerate(zip(self._open, forwards, strict=True)):
            if i not in continued and (old.is_sure or old.found.index == views[0].index):
                self._add(step, old.track, assumed(old.find, path.boxes, views), [old.found.time])
            if i not in pairing.pairs.values() and self._lingers(old, path, frame):
                step.still_open.append(old.unseen(path, crossed_by(i, known)))
        return step

    def _bridge(
        self,
        step: Step,
        track: Track,
        old: OpenTrack,
        find: Sighting,
        paths: tuple[Path, Floats],
        run: Sequence[View],
    ) -> None:
        """Covers the frames since the last find. The path ahead begins at the latest key frame."""
        (ahead, way_back), now = paths, run[-1]
        if run[0].index != old.found.index:
            self._add(step, track, assumed(find, way_back[::-1], run[::-1]), [now.time])
            return
        if len(ahead.boxes) != len(run):
            (ahead,) = carry([old.find.box], run)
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

    def _lingers(self, old: OpenTrack, path: Path, frame: Frame) -> bool:
        """Someone who keeps still stays covered however long the finder misses them."""
        if not (box := as_box(path.boxes[-1], self._bounds)).area:
            return False
        is_still = old.is_sure and old.look.is_unmoved(Look.of(frame.pixels, box))
        return is_still or _is_recent(old, frame)


def _is_recent(old: OpenTrack, frame: Frame) -> bool:
    return frame.time - old.found.time <= linger_seconds(old.find)


def _reach(find: Sighting) -> float:
    """How many seconds before their first find someone is taken to have been there."""
    return linger_seconds(find) if find.score >= _SURE else 0


def _ways_back(paths: Sequence[Path], runs: Sequence[Sequence[View]]) -> dict[int, Floats]:
    """Each find's path, carried on back to the first view of its run.

    Finds with the same run go together, since flow costs more for each frame than for each point.
    """
    ways = {}
    for length in set(map(len, runs)):
        group = [j for j, run in enumerate(runs) if len(run) == length]
        before = runs[group[0]][length - len(paths[0].boxes) :: -1]
        further = carry([paths[j].boxes[0].tolist() for j in group], before)
        for j, path in zip(group, further, strict=True):
            ways[j] = np.concatenate([path.boxes[:0:-1], paths[j].boxes])
    return ways
