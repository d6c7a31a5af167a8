"""Photos that lie on their side or upside down, with no tag to say so."""

from collections.abc import Iterable

import numpy as np

from privkit import Box, Pixels, Sighting
from privkit_people.search.lens import Lens
from privkit_people.search.merging import THRESHOLD

_RIVAL_FROM = 0.8


def likely_turns(scout: Lens, pixels: Pixels) -> list[int]:
    """The quarter turns that may well make the photo upright, apart from none."""
    glances = [scout.at(turned(pixels, turns), scout.glance_side, THRESHOLD) for turns in range(4)]
    weights = [sum(find.score**4 for find in finds) for finds in glances]
    return [turns for turns in (1, 2, 3) if weights[turns] > _RIVAL_FROM * max(weights)]


def sureness(finds: Iterable[Sighting]) -> float:
    """Detectors are surest of upright people."""
    return max((find.score for find in finds), default=0)


def turned(pixels: Pixels, turns: int) -> Pixels:
    return np.ascontiguousarray(np.rot90(pixels, turns))


def turned_back(box: Box, turns: int, pixels: Pixels) -> Box:
    for turn in reversed(range(turns)):
        width = pixels.shape[0] if turn % 2 else pixels.shape[1]
        box = Box(width - box.bottom, box.left, width - box.top, box.right)
    return box
