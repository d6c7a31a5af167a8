"""Checks a kept person's outline in the frames where someone hidden is too close to tell apart.

There a model often draws one outline around both. So the kept person shows only as far as they
are recognized from the nearest frames in which they stood clear.
"""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from privkit._people.corrections import odd_frames, spans
from privkit._people.grades import LIKELY, POSSIBLE, best_guess, grades_of, outline_of
from privkit._people.recognizing import Snapshot, recognized
from privkit._people.scene import Scene
from privkit._tracking.packed import packed
from privkit._types.geometry import Mask, Outline, union_within
from privkit._types.person import Person, Sighting, sightings_in
from privkit._types.settings import Progress

# Two outlines that share less than this of the kept one's area are taken to be told apart.
_APART_BELOW = 0.03
# On each side of a crossing: enough to see a whole step.
_REFERENCES, _SPACING_SECONDS, _FARTHEST_SECONDS = 6, 0.09, 4.0
_LONGEST_STRETCH = 60


@dataclass
class _Stretch:
    """Frames of one person that are checked against the same clear ones."""

    person: Person
    doubtful: list[int]
    clear: list[int]
    snapshots: dict[int, Snapshot] = field(default_factory=dict)


def check_crossings(scene: Scene, progress: Progress) -> Scene:
    stretches = [stretch for person in scene.kept for stretch in _stretches(person, scene)]
    checked = {
        (each.person.number, index): packed(_unchecked(each.person.sightings[index], scene, index))
        for each in stretches
        for index in each.doubtful
    }
    waiting = [each for each in stretches if each.clear]
    for frame in scene.clip if waiting else ():
        progress("Telling kept people from their neighbours", frame.index / len(scene.clip))
        for each in list(waiting):
            if frame.index in each.doubtful or frame.index in each.clear:
                each.snapshots[frame.index] = Snapshot.of(each.person.sightings[frame.index], frame)
            if len(each.snapshots) == len(each.doubtful) + len(each.clear):
                references = [each.snapshots[at] for at in each.clear]
                for at in each.doubtful:
                    outline = recognized(each.snapshots[at], references, scene.clip.box)
                    checked[each.person.number, at] = packed(outline)
                each.snapshots.clear()
                waiting = [other for other in waiting if other is not each]
        if not waiting:
            break
    return replace(scene, checked=checked)


def _stretches(person: Person, scene: Scene) -> Iterator[_Stretch]:
    """A plain mask is taken at its word."""
    graded = {at: s for at, s in person.sightings.items() if isinstance(s.mask, Outline)}
    hidden, odd = scene.hidden, odd_frames(graded)
    others = scene.numbered(scene.people.keys() - {person.number})
    doubtful = [at for at, s in graded.items() if not _is_apart(s, sightings_in(hidden, at))]
    clear = sorted(
        at
        for at, seen in graded.items()
        if at not in odd and _is_whole(seen) and _is_apart(seen, sightings_in(others, at))
    )
    groups: dict[int, list[int]] = {}
    for index in sorted(doubtful):
        groups.setdefault(bisect(clear, index), []).append(index)
    times = scene.clip.times
    for place, group in groups.items():
        for start in range(0, len(group), _LONGEST_STRETCH):
            part = group[start : start + _LONGEST_STRETCH]
            before = _spaced(reversed(clear[:place]), times, times[part[0]])
            yield _Stretch(person, part, before + _spaced(clear[place:], times, times[part[-1]]))


def _spaced(nearest_first: Iterable[int], times: Sequence[float], now: float) -> list[int]:
    chosen: list[int] = []
    for index in nearest_first:
        if len(chosen) == _REFERENCES or abs(times[index] - now) > _FARTHEST_SECONDS:
            break
        if not chosen or abs(times[index] - times[chosen[-1]]) >= _SPACING_SECONDS:
            chosen.append(index)
    return chosen


def _is_whole(seen: Sighting) -> bool:
    return seen.basis == "found" and isinstance(seen.mask, Outline) and spans(seen.mask, seen.box)


def _is_apart(seen: Sighting, others: Iterable[Sighting]) -> bool:
    own = best_guess(seen.region) or Mask.filled(seen.box)
    for other in others:
        is_known = other.basis != "assumed" and (
            _is_whole(other) or not isinstance(other.mask, Outline)
        )
        theirs = (best_guess(other.region) if is_known else None) or Mask.filled(other.box)
        if (theirs.within(own.box) & own.pixels).sum() >= _APART_BELOW * own.area:
            return False
    return True


def _unchecked(seen: Sighting, scene: Scene, index: int) -> Mask:
    """With no clear frame to go by, nothing is sure where a hidden head or outline may be."""
    box, others = seen.region.box, sightings_in(scene.hidden, index)
    found = [other for other in others if other.basis == "found"]
    heads = [replace(other, mask=None).head for other in others if other.basis != "assumed"]
    theirs = union_within(filter(None, (best_guess(other.region) for other in found)), box)
    grades = grades_of(seen.region, box)
    grades = np.where(theirs | union_within(heads, box), np.minimum(grades, POSSIBLE), grades)
    return outline_of(grades * (grades_of(seen.region, box) >= LIKELY), box)
