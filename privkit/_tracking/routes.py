"""Where someone is in the frames without a find: between two finds, and past the first and last."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from privkit._tracking.boxes import Floats, around, as_array, centres, iou, shifted, sides
from privkit._tracking.odds import end_of
from privkit._tracking.piece import Chain, Piece, linger_seconds
from privkit._tracking.views import Timeline
from privkit._types.geometry import Box
from privkit._types.person import Basis, Face, Sighting

# Room beside a guessed box, in its sizes: for limbs, once they have swung, and for drift.
_SWING, _FULL_SWING_SECONDS = 0.04, 0.15
_DRIFT, _FULL_DRIFT_SECONDS = 0.1, 1.0
# A find this much lower than most of its neighbours shows only a part of someone.
_PART_BELOW, _NEIGHBOUR_SECONDS = 0.78, 1.5
# Past this ratio, the smaller of two finds was cut short by something in front.
_CUT_SHORT_FROM = 1.5
_DOUBTFUL_FINDS, _DOUBTFUL_LINGER = 3, 0.2
_LANDED_FROM = 0.3
_KEEPS_SPEED = 0.8


def route_of(chain: Chain, timeline: Timeline) -> dict[int, Sighting]:
    """With the finds themselves."""
    whole = _whole(chain.finds, timeline)
    piece_of = {at: piece for piece in chain.pieces for at in piece.finds}
    route = dict(whole)
    for first, last in pairwise(whole):
        if last > first + 1:
            route |= _between(chain, (piece_of[first], first), (piece_of[last], last), timeline)
    route |= _past(chain, min(whole), chain.pieces[0].flow, timeline, is_last=False)
    route |= _past(chain, max(whole), chain.pieces[-1].flow, timeline, is_last=True)
    for at in chain.finds.keys() - whole.keys():
        part = chain.finds[at]
        route[at] = replace(widened(route.get(at, part), part), basis="followed")
    return dict(sorted(route.items()))


def widened(seen: Sighting, other: Sighting) -> Sighting:
    """To hold the other too."""
    box = seen.box.union(other.box)
    face = seen.face and replace(seen.face, box=box)
    carried = tuple(dict.fromkeys(seen.carried + other.carried))
    mask = seen.mask if box == seen.box else None
    return replace(seen, box=box, face=face, carried=carried, mask=mask)


def _whole(finds: Mapping[int, Sighting], timeline: Timeline) -> dict[int, Sighting]:
    times = [timeline.times[at] for at in finds]
    heights = [find.box.height for find in finds.values()]
    whole = {}
    for time, (at, find) in zip(times, finds.items(), strict=True):
        start, stop = (
            bisect_left(times, time - _NEIGHBOUR_SECONDS),
            bisect_right(times, time + _NEIGHBOUR_SECONDS),
        )
        usual = sorted(heights[start:stop])[(stop - start - 1) * 2 // 3]
        is_at_border = find.box.top <= 0 or find.box.bottom >= timeline.bounds.bottom
        if find.face or is_at_border or find.box.height >= _PART_BELOW * usual:
            whole[at] = find
    return whole


def _between(
    chain: Chain, before: tuple[Piece, int], after: tuple[Piece, int], timeline: Timeline
) -> Iterator[tuple[int, Sighting]]:
    """A straight line on the ground, and the way that optical flow took if it got there."""
    (tail, first), (head, last) = before, after
    start, end = tail.finds[first], head.finds[last]
    boxes = as_array([start.box, end.box])
    seconds = np.subtract(timeline.times[first : last + 1], timeline.times[first])
    shares = (seconds / seconds[-1] if seconds[-1] else np.linspace(0, 1, len(seconds)))[:, None]
    ahead = timeline.path(_uncut(boxes[0], boxes[1], timeline.bounds), first, last)
    back = timeline.path(_uncut(boxes[1], boxes[0], timeline.bounds), last, first)[::-1]
    places = path = ahead + shares * (back - ahead)
    if (flowed := _flowed(tail, range(first, last + 1), boxes[1])) is not None:
        path = flowed + shares * (boxes[1] - flowed[-1])
        places = around(places, path)
    elif (flowed := _flowed(head, range(last, first - 1, -1), boxes[0])) is not None:
        path = flowed[::-1] + (1 - shares) * (boxes[0] - flowed[-1])
        places = around(places, path)
    elif tail is not head and seconds[-1]:
        # They keep their speed for a while after they are lost, and have it before they are found.
        mean_speed = (centres(back[-1]) - centres(ahead[-1])) / seconds[-1]
        for piece, offsets in ((tail, seconds), (head, seconds - seconds[-1])):
            if (speed := end_of(chain, piece, timeline, is_last=piece is tail).speed) is not None:
                keeps = (
                    offsets
                    * np.exp(-((offsets / _KEEPS_SPEED) ** 2))
                    * (1 - np.abs(offsets) / seconds[-1])
                )
                places = around(places, shifted(path, keeps[:, None] * (speed - mean_speed)))
    score = min(start.score, end.score)
    for step in range(1, last - first):
        from_start, from_end = centres(path[step]) - centres(path[[0, -1]])
        carried = (*_moved(start.carried, from_start), *_moved(end.carried, from_end))
        face = None
        if start.face and end.face:
            early, late = _landmarks(start.face, from_start), _landmarks(end.face, from_end)
            points = early + shares[step] * (late - early) if early.shape == late.shape else early
            face = Face(start.box, tuple(map(tuple, points.tolist())), score)
        away = min(seconds[step], seconds[-1] - seconds[step])
        guess = Sighting(start.box, score, face=face, carried=carried)
        if seen := _placed(guess, places[step], "followed", away, timeline.bounds):
            yield first + step, seen


def _flowed(piece: Piece, frames: range, goal: Floats) -> Floats | None:
    """From its find in the first of the frames, if optical flow took it all the way to the goal."""
    if any(at not in piece.flow for at in frames[1:]):
        return None
    way = as_array([piece.finds[frames[0]].box, *(piece.flow[at] for at in frames[1:])])
    return way if iou(way[-1], goal) >= _LANDED_FROM else None


def _uncut(box: Floats, other: Floats, bounds: Box) -> Floats:
    """As large as the other, where the border or something in front has cut it short."""
    lacking = np.tile(np.maximum(0, sides(other) - sides(box)), 2)
    is_at_border = np.abs(box - bounds) <= 1
    is_behind = (sides(other) >= _CUT_SHORT_FROM * sides(box)) & ~(
        is_at_border[:2] | is_at_border[2:]
    )
    return np.asarray(box + lacking * (-1, -1, 1, 1) * (is_at_border | np.tile(is_behind, 2)))


def _past(
    chain: Chain, index: int, flow: Mapping[int, Floats], timeline: Timeline, *, is_last: bool
) -> Iterator[tuple[int, Sighting]]:
    """Where their speed takes them and where optical flow does, until they leave the picture."""
    piece, step = (chain.pieces[-1], 1) if is_last else (chain.pieces[0], -1)
    end, find = end_of(chain, piece, timeline, is_last=is_last), chain.finds[index]
    times, shot, stop = timeline.times, timeline.shot(index), end.index
    linger = linger_seconds(find)
    if not chain.is_sure and len(chain.finds) < _DOUBTFUL_FINDS:
        linger = max(_DOUBTFUL_LINGER, timeline.seconds_to_next_look(stop, step))
    while (stop + step in shot or stop + step in flow) and abs(
        times[stop + step] - times[end.index]
    ) <= linger:
        stop += step
    standing = timeline.path(np.array(find.box, float), index, stop)
    for at, place in zip(range(index + step, stop + step, step), standing[1:], strict=True):
        seconds = times[at] - times[index]
        coasting = place if end.speed is None else shifted(place, end.speed * seconds)
        flowed = flow.get(at, coasting)
        if end.speed is None:
            coasting = flowed
        if not assumed_at(find, coasting, timeline.bounds, abs(seconds)):
            return
        if seen := assumed_at(
            find, around(coasting, flowed), timeline.bounds, abs(seconds), flowed
        ):
            yield at, seen


def assumed_at(
    find: Sighting,
    place: Floats,
    bounds: Box,
    seconds: float = _FULL_SWING_SECONDS,
    likeliest: Floats | None = None,
) -> Sighting | None:
    """None if the place is outside the picture."""
    shift = centres(place if likeliest is None else likeliest) - centres(np.array(find.box))
    face = find.face and Face(find.box, tuple(map(tuple, _landmarks(find.face, shift).tolist())), 0)
    guess = Sighting(find.box, find.score, face=face, carried=_moved(find.carried, shift))
    return _placed(guess, place, "assumed", seconds, bounds)


def _placed(
    seen: Sighting, place: Floats, basis: Basis, seconds: float, bounds: Box
) -> Sighting | None:
    """With room for what may have moved, `seconds` from the nearest find."""
    share = (
        _SWING * min(1, seconds / _FULL_SWING_SECONDS)
        + _DRIFT * min(1, seconds / _FULL_DRIFT_SECONDS) ** 2
    )
    aside = share * max(seen.box.width, seen.box.height)
    box = Box.around(*place + np.multiply(aside, (-1, -1 / 3, 1, 1 / 3))).intersection(bounds)
    if not box.area:
        return None
    things = (thing.grown(round(aside / 2)).intersection(bounds) for thing in seen.carried)
    face = seen.face and replace(seen.face, box=box)
    carried = tuple(each for each in things if each.area)
    return replace(seen, box=box, face=face, carried=carried, basis=basis)


def _landmarks(face: Face, shift: Floats) -> Floats:
    return np.asarray(np.reshape(face.landmarks, (-1, 2)) + shift)


def _moved(things: tuple[Box, ...], shift: Floats) -> tuple[Box, ...]:
    return tuple(thing.moved(round(shift[0]), round(shift[1])) for thing in things)
