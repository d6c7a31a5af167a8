"""One person's track, and how it stands at the latest key frame."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from privkit._tracking.looks import Look
from privkit._tracking.pairing import Lead, is_jolted
from privkit._tracking.paths import Path, centres
from privkit._tracking.views import Floats, View
from privkit._types.geometry import Box
from privkit._types.person import Sighting

# How long someone is taken to be there before their first find and after their last.
# Finders miss small people for longer, and their covers hide little else.
_LINGER_SECONDS, LONGEST_LINGER = 1.0, 2.5
_SMALL = 48
_REMEMBERED_SECONDS = 2.0
# A find this many times smaller than another of the same person shows only a part of them.
_PART_RATIO = 2.5


@dataclass(eq=False)
class Track:
    sightings: dict[int, Sighting] = field(default_factory=dict)
    might_be: list[Track] = field(default_factory=list)
    """Earlier tracks that this one may continue."""

    def cover(self, index: int, new: Sighting) -> None:
        """A frame that has a place already gets a box around both."""
        if old := self.sightings.get(index):
            box = old.box.union(new.box)
            face = new.face and replace(new.face, box=box)
            new = replace(new, box=box, face=face, carried=old.carried + new.carried)
        self.sightings[index] = new


@dataclass(frozen=True)
class Moment:
    index: int
    time: float


@dataclass(frozen=True, eq=False)
class _Memory:
    look: Look
    time: float
    area: int


@dataclass(frozen=True, eq=False)
class OpenTrack:
    """A track that may go on."""

    track: Track
    began: int
    find: Sighting
    found: Moment
    look: Look
    memories: tuple[_Memory, ...]
    """Recent looks of the whole person, so that small changes cannot add up to a stranger."""
    place: Floats
    speed: Floats
    """In pixels for each frame."""
    usual_change: float | None
    is_sure: bool
    rival_looks: tuple[Look, ...] = ()
    was_jolted: bool = False

    @classmethod
    def at(
        cls, track: Track, find: Sighting, lead: Lead, now: View, old: OpenTrack | None
    ) -> OpenTrack:
        """`old` is the find's pair, which may be another track."""
        boxes, changes = lead.path.boxes, lead.path.changes
        start = np.array(old.find.box) if old else boxes[0]
        frames = now.index - old.found.index if old else max(1, len(changes))
        own = old if old and old.track is track else None
        return cls(
            track,
            own.began if own else now.index,
            find,
            Moment(now.index, now.time),
            lead.look,
            _remembered(own.memories if own else (), _Memory(lead.look, now.time, find.box.area)),
            place=boxes[-1],
            speed=(centres(boxes[-1]) - centres(start)) / frames,
            usual_change=float(np.median(changes)) if len(changes) else None,
            is_sure=not lead.is_doubtful or bool(old and old.is_sure),
        )

    def lead(self, path: Path, now: View) -> Lead:
        return Lead(
            path,
            self.memories[-1].look,
            is_doubtful=not self.is_sure,
            coasting=np.add(self.find.box, np.tile(self.speed, 2) * (now.index - self.found.index)),
            is_jolted=self.was_jolted or is_jolted(path, self.usual_change),
            earlier_looks=[each.look for each in self.memories],
            rival_looks=self.rival_looks,
        )

    def unseen(self, path: Path, crossed: Iterable[Look]) -> OpenTrack:
        """At the end of a path where the finder did not see them."""
        return replace(
            self,
            place=path.boxes[-1],
            rival_looks=tuple(dict.fromkeys([*self.rival_looks, *crossed])),
            was_jolted=self.was_jolted or is_jolted(path, self.usual_change),
        )


def linger_seconds(find: Sighting) -> float:
    is_small_body = not find.face and max(find.box.width, find.box.height) < _SMALL
    return LONGEST_LINGER if is_small_body else _LINGER_SECONDS


def as_box(place: Floats, bounds: Box) -> Box:
    return Box(*place.round().astype(int).tolist()).intersection(bounds)


def _remembered(memories: tuple[_Memory, ...], new: _Memory) -> tuple[_Memory, ...]:
    recent = [each for each in memories if new.time - each.time <= _REMEMBERED_SECONDS]
    if any(each.area > _PART_RATIO * new.area for each in recent):
        return tuple(recent)
    return (*(each for each in recent if _PART_RATIO * each.area >= new.area), new)
