"""Grows people's tracks from one key frame to the next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from privkit._tracking.between import assumed, followed, with_swing
from privkit._tracking.looks import Look
from privkit._tracking.pairing import Lead, Pairing, crossings, is_jolted, pair
from privkit._tracking.paths import Path, carry, centres
from privkit._tracking.views import Floats, View, has_dissolved
from privkit._types.clip import Frame
from privkit._types.geometry import Box
from privkit._types.person import Sighting

# How long someone is taken to be there before their first find and after their last.
LINGER_SECONDS = 1.0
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


@dataclass(frozen=True, eq=False)
class _Open:
    """A track that may go on, as it stands at the latest key frame."""

    track: Track
    find: Sighting
    found_at: int
    found_time: float
    look: Look
    place: Floats
    speed: Floats
    """In pixels for each frame."""
    usual_change: float | None
    is_sure: bool
    rival_looks: tuple[Look, ...] = ()
    was_jolted: bool = False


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
        """`views` run from the latest key frame to `frame`. `earlier` are the shot's before them."""
        step = Step([], [])
        forwards = carry([each.place.tolist() for each in self._open], views)
        known = [
            Lead(
                path,
                each.look,
                not each.is_sure,
                self._coasted(each, frame),
                each.usual_change,
                each.rival_looks,
            )
            for each, path in zip(self._open, forwards, strict=True)
        ]
        backwards = carry([find.box for find in finds], views[::-1])
        fresh = [
            Lead(path.reversed(), Look.of(frame.pixels, find.box), find.score < _SURE)
            for find, path in zip(finds, backwards, strict=True)
        ]
        pairing = pair(known, fresh)
        sure = {j for j in pairing.sure if not self._open[pairing.pairs[j]].was_jolted}
        if has_dissolved((earlier or views)[0], views[-1]):
            sure = set()
        pairing = replace(pairing, sure=sure)
        for j, find in enumerate(finds):
            self._place(step, j, find, fresh[j], pairing, forwards, earlier, views)
        continued = {pairing.pairs[j] for j in sure}
        crossed = crossings(np.array([path.boxes for path in forwards])) if forwards else []
        for i, (old, path) in enumerate(zip(self._open, forwards, strict=True)):
            if i in continued:
                continue
            self._add(step, old.track, assumed(old.find, path.boxes, views), [old.found_time])
            if i not in pairing.pairs.values() and self._lingers(old, path, frame):
                rivals = [each.look for each, meets in zip(known, crossed[i], strict=True) if meets]
                step.still_open.append(
                    replace(
                        old,
                        place=path.boxes[-1],
                        rival_looks=(*dict.fromkeys([*old.rival_looks, *rivals]),),
                        was_jolted=old.was_jolted or is_jolted(path, old.usual_change),
                    )
                )
        return step

    def _place(
        self,
        step: Step,
        j: int,
        find: Sighting,
        lead: Lead,
        pairing: Pairing,
        forwards: Sequence[Path],
        earlier: Sequence[View],
        views: Sequence[View],
    ) -> None:
        """In any doubt a find starts a new track, so that `keep` does not pass to a stranger."""
        now, backwards = views[-1], lead.path.boxes
        old = self._open[pairing.pairs[j]] if j in pairing.pairs else None
        if old and j in pairing.sure:
            track = old.track
        else:
            track = Track(might_be=[self._open[i].track for i in sorted(pairing.near[j])])
        is_sure = find.score >= _SURE
        speed = (centres(backwards[-1]) - centres(backwards[0])) / max(1, len(views) - 1)
        if old:
            run = [view for view in [*earlier, *views] if view.index >= old.found_at]
            (further,) = carry([backwards[0].tolist()], run[: len(run) - len(views) + 1][::-1])
            back = np.concatenate([further.boxes[:0:-1], backwards])
            (since,) = carry([old.find.box], run) if len(run) > len(views) else [None]
            ahead = (since or forwards[pairing.pairs[j]]).boxes
            if run[0].index == old.found_at:
                between = followed((old.find, find), (ahead, back), run)
                self._add(step, track, between, [old.found_time, now.time])
                moved = centres(backwards[-1]) - centres(np.array(old.find.box))
                speed = moved / (now.index - old.found_at)
            else:
                self._add(step, track, assumed(find, back[::-1], run[::-1]), [now.time])
        if j not in pairing.sure:
            reach = is_sure and not old
            before = [each for each in earlier if reach and now.time - each.time <= LINGER_SECONDS]
            (further,) = carry([backwards[0].tolist()], [views[0], *before[::-1]])
            path = np.concatenate([backwards[::-1], further.boxes[1:]])
            run = [*views[::-1], *before[::-1]]
            # Before the covers above, whose basis then stands.
            blind = Step([], [])
            self._add(blind, track, assumed(find, path, run), [now.time])
            step.covers[:0] = blind.covers
        step.covers.append((track, now.index, find))
        change = float(np.median(lead.path.changes)) if len(views) > 1 else None
        is_sure = is_sure or bool(old and old.is_sure)
        place = backwards[-1]
        step.still_open.append(
            _Open(track, find, now.index, now.time, lead.look, place, speed, change, is_sure)
        )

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

    def _coasted(self, old: _Open, frame: Frame) -> Floats:
        return np.add(old.find.box, np.tile(old.speed, 2) * (frame.index - old.found_at))

    def _lingers(self, old: _Open, path: Path, frame: Frame) -> bool:
        """Someone who keeps still stays covered however long the finder misses them."""
        box = Box(*path.boxes[-1].round().astype(int).tolist()).intersection(self._bounds)
        if not (old.is_sure and box.area):
            return False
        is_recent = frame.time - old.found_time <= LINGER_SECONDS
        return is_recent or old.look.is_unmoved(Look.of(frame.pixels, box))
