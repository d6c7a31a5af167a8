"""Sightings for the frames in which nobody was searched for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from privkit._tracking.paths import around, centres, landed
from privkit._tracking.views import Floats, View
from privkit._types.geometry import Box
from privkit._types.person import Face, Sighting

# Seconds from a find by which limbs may have swung as far as they will.
_FULL_SWING = 0.15


def followed(
    finds: tuple[Sighting, Sighting], paths: tuple[Floats, Floats], views: Sequence[View]
) -> Iterator[tuple[View, Sighting]]:
    """Between two finds. Each one's path covers all the views, and the box holds both."""
    first, last = finds
    forwards, backwards = landed(paths[0], last.box), landed(paths[1][::-1], first.box)[::-1]
    middle = (centres(paths[0]) + centres(paths[1])) / 2
    shares = np.linspace(0, 1, len(views))
    swerves = middle - middle[0] - shares[:, None] * (middle[-1] - middle[0])
    for at in range(1, len(views) - 1):
        box = Box.around(*around(forwards[at], backwards[at]))
        carried = (
            *_moved(first.carried, forwards[at] - forwards[0]),
            *_moved(last.carried, backwards[at] - backwards[-1]),
        )
        score, face = min(first.score, last.score), None
        if first.face and last.face:
            ends = np.array([first.face.landmarks, last.face.landmarks]).reshape(2, -1, 2)
            points = ends[0] + shares[at] * (ends[1] - ends[0]) + swerves[at]
            face = Face(box, tuple(map(tuple, points.tolist())), score)
        yield views[at], Sighting(box, score, face=face, carried=carried, basis="followed")


def assumed(find: Sighting, path: Floats, views: Sequence[View]) -> Iterator[tuple[View, Sighting]]:
    """Onwards from a find, in either direction. The first view is the find's, or already done."""
    for place, view in zip(path[1:], views[1:], strict=True):
        box, shift = Box.around(*place), place - find.box
        face = None
        if find.face:
            points = np.reshape(find.face.landmarks, (-1, 2)) + shift[:2]
            face = Face(box, tuple(map(tuple, points.tolist())))
        carried = _moved(find.carried, shift)
        yield view, Sighting(box, find.score, face=face, carried=carried, basis="assumed")


def with_swing(seen: Sighting, seconds: float, swing: float, bounds: Box) -> Sighting | None:
    """Room for what moves apart from the trunk, `seconds` from the nearest find."""
    size = max(seen.box.width, seen.box.height)
    aside = swing * size * min(1, seconds / _FULL_SWING)
    left, top, right, bottom = seen.box
    box = Box.around(left - aside, top - aside / 3, right + aside, bottom + aside / 3)
    if not (box := box.intersection(bounds)).area:
        return None
    carried = (thing.grown(round(aside / 2)).intersection(bounds) for thing in seen.carried)
    face = seen.face and replace(
        seen.face, box=box, score=seen.face.score * (seen.basis != "assumed")
    )
    return replace(seen, box=box, face=face, carried=tuple(each for each in carried if each.area))


def _moved(things: Sequence[Box], shift: Floats) -> tuple[Box, ...]:
    return tuple(thing.moved(round(shift[0]), round(shift[1])) for thing in things)
