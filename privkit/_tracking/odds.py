"""How likely it is that one piece continues another, by motion and by looks.

Odds are natural logarithms, of one person against two: 0 is even, and 3 is twenty to one.
"""

import math
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
from numpy.typing import NDArray

from privkit._tracking.boxes import Floats, as_array, centres, iou, shifted, sides, size_of
from privkit._tracking.looks import Look
from privkit._tracking.piece import Chain, Piece
from privkit._tracking.views import Timeline, moved
from privkit._types.geometry import Box

_SPEED_SECONDS, _SIZE_SECONDS, _LOOK_SECONDS = 0.8, 1.5, 5.0
# Lengths are in sizes of the person, and times in seconds.
_PLACE_SPREAD, _PLACE_SPREAD_GROWTH = 0.08, 0.2
_SPEED_SPREAD, _SPEED_SPREAD_GROWTH = 0.2, 0.2
_USUAL_SPEED = 0.8
_WAIT_SPREAD, _WAIT_SPREAD_GROWTH, _WAIT_ODDS = 0.2, 0.05, -1.5
_FLOW_ODDS = 3.0
_LEAVING_SECONDS = 1.0
# Whoever is lost in mid-picture is still there, and whoever comes up there was there before.
_INSIDE_ODDS = 1.5
# The area in which a stranger might have come up instead.
_ROOM = 12.0
_GROWTH_SPREAD, _WORST_GROWTH_ODDS = 0.12, -2.0
# Looks are even at this distance, and at a greater one if they rest on few views.
_EVEN_LOOKS, _EVEN_LOOKS_OF_FEW = 0.40, 0.48
_ODDS_PER_DISTANCE, _LOOK_ODDS = 25, (-8, 4)
_ENOUGH_VIEWS = 5


@dataclass(frozen=True, eq=False)
class End:
    """How a chain stands at the first or the last find of one of its pieces."""

    piece: Piece
    index: int
    box: Floats
    height: float
    """As it usually is there, since a single find may show only a part."""
    size: float
    speed: Floats | None
    """In pixels a second, without the camera's share."""
    look: Look
    is_inside: bool
    """Whether it is clear of the picture's border."""


def end_of(chain: Chain, piece: Piece, timeline: Timeline, *, is_last: bool) -> End:
    index, place = piece.last if is_last else piece.first, chain.pieces.index(piece)
    behind = chain.pieces[place::-1] if is_last else chain.pieces[place:]
    times, frames, looks = timeline.times, [], []
    for each in behind:
        away = abs(times[each.last if is_last else each.first] - times[index])
        if away > 3 * _LOOK_SECONDS:
            break
        look = each.closing_look if is_last else each.opening_look
        looks.append(look.weighted(math.exp(-away / _LOOK_SECONDS)))
        for at in reversed(each.finds) if is_last else each.finds:
            if abs(times[at] - times[index]) > _SIZE_SECONDS:
                break
            frames.append((at, each.finds[at].box))
    ats = np.array([at for at, _ in frames])
    seen = as_array(box for _, box in frames)
    boxes = moved(seen, np.linalg.inv(timeline.ways(index, ats[-1])[np.abs(ats - index)]))
    seconds = np.array([times[at] for at in ats]) - times[index]
    count = max(2, int((np.abs(seconds) <= _SPEED_SECONDS).sum()))
    is_cut_off = np.asarray((np.abs(seen[:count] - timeline.bounds) <= 2).any(axis=0))
    speed = _speed(seconds[:count], boxes[:count], is_cut_off)
    usual = np.sort(sides(boxes), axis=0)[len(boxes) // 2]
    size = size_of(np.array([0, 0, *usual]))
    return End(
        piece, index, boxes[0], usual[1], size, speed, reduce(add, looks), not is_cut_off.any()
    )


def _speed(seconds: Floats, boxes: Floats, is_cut_off: NDArray[np.bool_]) -> Floats | None:
    """The median slope of each edge. One that lies on the picture's border says nothing."""
    half = (len(seconds) + 1) // 2
    spans = seconds[half:] - seconds[: len(seconds) - half]
    if not len(spans) or np.abs(seconds).max() < 0.1 or not spans.all():
        return None
    slopes = np.median((boxes[half:] - boxes[: len(spans)]) / spans[:, None], axis=0)
    weights = np.where(is_cut_off, 1e-3, 1).reshape(2, 2)
    return np.asarray(np.average(slopes.reshape(2, 2), axis=0, weights=weights))


def motion_odds(tail: End, head: End, timeline: Timeline) -> float:
    """They walked on, or waited out of sight, or optical flow followed them all the way."""
    seconds, size = (
        timeline.times[head.index] - timeline.times[tail.index],
        (tail.size + head.size) / 2,
    )
    left_at = moved(tail.box, timeline.ways(tail.index, head.index)[-1])
    speeds = [end.speed / size for end in (tail, head) if end.speed is not None]
    travel = sum(speeds, np.zeros(2)) / max(1, len(speeds)) * seconds
    unknown = (_USUAL_SPEED, _SPEED_SPREAD, 0)[len(speeds)] * seconds
    spread = _PLACE_SPREAD + _PLACE_SPREAD_GROWTH * seconds**1.3 + unknown
    offsets = (head.box - left_at) / size
    walking = _nearness(_miss(offsets, travel), spread, _ROOM)
    if len(speeds) == 2:
        turn, spread = math.dist(*speeds), _SPEED_SPREAD + _SPEED_SPREAD_GROWTH * seconds
        walking += _nearness(turn, spread, 2 * math.pi * (_USUAL_SPEED + spread / 2) ** 2)
    spread = _WAIT_SPREAD + _WAIT_SPREAD_GROWTH * seconds
    waiting = _WAIT_ODDS + _nearness(_miss(offsets, np.zeros(2)), spread, _ROOM)
    flowed = tail.piece.flow.get(head.index)
    is_followed = flowed is not None and iou(flowed, head.box) >= 0.5
    growth = math.log(head.height / tail.height) / (_GROWTH_SPREAD * (1 + seconds / 3))
    waiting += _INSIDE_ODDS * (tail.is_inside and head.is_inside)
    best = max(walking, waiting, _FLOW_ODDS if is_followed else -math.inf)
    return best + max(_WORST_GROWTH_ODDS, -(growth**2) / 2)


def has_left(end: End, seconds: float, bounds: Box) -> bool:
    """Whether their speed takes them out of the picture in this time."""
    if end.speed is None or end.is_inside:
        return False
    later = shifted(end.box, end.speed * np.clip(seconds, -_LEAVING_SECONDS, _LEAVING_SECONDS))
    return not Box.around(*later).intersection(bounds).area


def _miss(offsets: Floats, travel: Floats) -> float:
    """Something in front may cut off the head or the feet, so the better of the two counts."""
    across = centres(offsets)[0] - travel[0]
    return math.hypot(across, min(abs(offsets[1] - travel[1]), abs(offsets[3] - travel[1])))


def _nearness(miss: float, spread: float, room: float) -> float:
    """Student's distribution in the plane, which allows for a surprise, against an even one."""
    return math.log(room / (2 * math.pi * spread**2)) - 3 * math.log1p((miss / spread) ** 2 / 4)


def look_odds(first: Look, second: Look) -> float:
    trust = min(1, min(first.weight, second.weight) / _ENOUGH_VIEWS)
    even = _EVEN_LOOKS_OF_FEW + trust * (_EVEN_LOOKS - _EVEN_LOOKS_OF_FEW)
    odds = min(
        max(_ODDS_PER_DISTANCE * (even - first.distance(second)), _LOOK_ODDS[0]), _LOOK_ODDS[1]
    )
    return odds * (0.4 + 0.6 * trust)
