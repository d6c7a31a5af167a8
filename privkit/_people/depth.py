"""Which of two people who overlap is in front."""

from enum import IntEnum

from privkit._people.grades import best_guess
from privkit._types.geometry import Box
from privkit._types.person import Sighting

# A share of the smaller person's height.
_FEET_LOWER_FROM = 0.05
_LARGER_FROM = 1.4
_CARRIED_BELOW, _ENCLOSED_FROM = 0.6, 0.8


class Depth(IntEnum):
    BEHIND = -1
    UNCLEAR = 0
    IN_FRONT = 1


def depth_of(one: Sighting, other: Sighting, bounds: Box) -> Depth:
    """Where the first is. The first cue that speaks clearly decides."""
    return Depth(
        _is_held_by(one, other) - _is_held_by(other, one)
        or _is_lower(one.box, other.box, bounds) - _is_lower(other.box, one.box, bounds)
        # A finder loses whoever goes behind someone.
        or (one.basis == "found") - (other.basis == "found")
    )


def _is_lower(one: Box, other: Box, bounds: Box) -> bool:
    """Whoever stands nearer has their feet lower, or is larger if the picture cuts both off."""
    clearly = _FEET_LOWER_FROM * min(one.height, other.height)
    if min(one.bottom, other.bottom) >= bounds.bottom - clearly:
        return one.width > _LARGER_FROM * other.width and one.height > _LARGER_FROM * other.height
    return one.bottom - other.bottom > clearly


def _is_held_by(small: Sighting, large: Sighting) -> bool:
    """A child in someone's arms has higher feet, but would not have been found behind them."""
    if small.basis != "found" or small.box.height >= _CARRIED_BELOW * large.box.height:
        return False
    shape = best_guess(large.region)
    return bool(shape and shape.within(small.box).mean() >= _ENCLOSED_FROM)
