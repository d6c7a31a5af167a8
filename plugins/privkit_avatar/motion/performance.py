"""Each person through the whole clip: a pose for every frame, or the reason for a cover."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from statistics import median

import numpy as np
from numpy.typing import NDArray

from privkit import Clip, Person, Sighting, Task, coarse_path
from privkit_avatar.motion import trust
from privkit_avatar.motion.hiding import hidden_places, places_on
from privkit_avatar.motion.reading import Reading, reading_of
from privkit_avatar.motion.rig import Pose, poses_of
from privkit_avatar.motion.stances import stances_of
from privkit_avatar.motion.strolling import strolling
from privkit_avatar.motion.timeline import stretches

# In seconds: the longest doubt that a stand-in carries on through, and its shortest appearance.
_BRIDGED, _SHORTEST = 1.0, 0.6
_LEAST_READ = 0.3
_ODD_RATIO = 1.3


@dataclass(eq=False)
class Performance:
    person: Person
    poses: dict[int, Pose] = field(default_factory=dict)
    hidden: dict[int, NDArray[np.bool_]] = field(default_factory=dict)
    doubts: dict[int, str] = field(default_factory=dict)
    """By frame, why they get a cover."""


@dataclass(frozen=True, eq=False)
class _Moment:
    reading: Reading | None
    doubt: str | None
    """None also where they are only assumed, since there is no pose to doubt."""
    showing: trust.CoarseMask


def performances_in(task: Task, smallest: int) -> list[Performance]:
    moments: dict[int, dict[int, _Moment]] = {person.number: {} for person in task.people}
    for frames in zip(task.original, task.clip, strict=True):
        index, pixels = frames[0].index, frames[0].pixels
        task.progress("Reading hands and faces", index / len(task.clip))
        kept = task.kept_pixels(index)
        for person in (each for each in task.people if index in each.sightings):
            seen, others = person.sightings[index], _beside(person.number, index, task)
            reading = doubt = None
            if seen.basis != "assumed":
                seen, doubt = trust.judged(seen, others, frames, task, smallest)
                reading = None if doubt else reading_of(pixels, seen, task.backends)
            showing = trust.where_people_show(seen, [seen, *others], *frames, kept)
            moments[person.number][index] = _Moment(reading, doubt, showing)
    return [_performance(person, moments[person.number], task.clip) for person in task.people]


def own_walks(task: Task) -> list[Performance]:
    """Only a coarse path is read of each person."""
    performances = []
    for person in sorted(task.people, key=lambda each: each.sightings[min(each.sightings)].box):
        boxes = {at: seen.box for at, seen in person.sightings.items() if seen.basis != "assumed"}
        upright = {at: box for at, box in boxes.items() if box.height >= 1.2 * box.width}
        inside = {at: b for at, b in upright.items() if b.grown(1).share_inside(task.clip.box) == 1}
        performances.append(result := Performance(person))
        if 2 * len(upright) < len(boxes) or not inside:
            result.doubts = dict.fromkeys(person.sightings, "no whole, upright walker shows")
            continue
        frames, seed = range(min(boxes), max(boxes) + 1), task.person_seeds.get(person.number)
        rng = task.rng if seed is None else np.random.default_rng([seed, 1])
        poses = strolling(coarse_path(inside, frames, task.clip.fps), task.clip.fps, rng)
        result.poses = {
            at: pose for at, pose in zip(frames, poses, strict=True) if at in person.sightings
        }
        result.hidden = dict.fromkeys(result.poses, np.zeros(places_on(poses[0]).shape[:2], bool))
    return performances


def _beside(number: int, index: int, task: Task) -> list[Sighting]:
    others = (person.sightings.get(index) for person in task.everyone if person.number != number)
    return [seen for seen in others if seen]


def _performance(person: Person, moments: dict[int, _Moment], clip: Clip) -> Performance:
    result, moments = Performance(person), _without_odd_sizes(person, moments, clip)
    for part in _drawn_stretches(moments, clip):
        frames = range(part.start, part.stop)
        boxes = [person.sightings[index].box for index in frames]
        stances = stances_of([moments[index].reading for index in frames], boxes, clip.fps)
        poses, showing = poses_of(stances, clip.box, clip.fps), [moments[i].showing for i in frames]
        result.poses.update(zip(frames, poses, strict=True))
        hidden = hidden_places(stances.joints, poses, showing, clip.box, clip.fps)
        result.hidden.update(zip(frames, hidden, strict=True))
    if rest := moments.keys() - result.poses.keys():
        reasons = Counter(moments[index].doubt for index in sorted(rest))
        reason = next((each for each, _ in reasons.most_common() if each), trust.UNREAD)
        result.doubts = dict.fromkeys(rest, reason)
    return result


def _without_odd_sizes(
    person: Person, moments: dict[int, _Moment], clip: Clip
) -> dict[int, _Moment]:
    """A box that takes in a neighbour for a moment would make the stand-in a giant."""
    heights = {at: person.sightings[at].box.height for at, each in moments.items() if each.reading}
    reach = math.ceil(_SHORTEST * clip.fps)

    def is_odd(index: int) -> bool:
        near = range(index - reach, index + reach + 1)
        return heights[index] > _ODD_RATIO * median(heights[at] for at in near if at in heights)

    odd = filter(is_odd, heights)
    return moments | {at: replace(moments[at], reading=None, doubt=trust.UNREAD) for at in odd}


def _drawn_stretches(moments: dict[int, _Moment], clip: Clip) -> list[slice]:
    """So that neither a stand-in nor a cover flashes up between the other."""
    present, read, doubted = np.zeros((3, len(clip)), bool)
    for index, moment in moments.items():
        present[index], read[index], doubted[index] = True, moment.reading, moment.doubt
    drawn = present.copy()
    for gap in stretches(present & ~read):
        drawn[gap] = doubted[gap].sum() <= _BRIDGED * clip.fps
    whole = stretches(present)

    def is_enough(part: slice) -> bool:
        # A thing that was taken for a person once must not become a figure for the whole clip.
        is_mostly_read = part in whole and read[part].mean() >= _LEAST_READ
        return bool(is_mostly_read or read[part].sum() >= _SHORTEST * clip.fps)

    return list(filter(is_enough, stretches(drawn)))
