"""Looks at a whole picture, at every size. They show upright faces, and hint at all others."""

import math
from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from privkit import Box, Pixels
from privkit_face.search.finds import Finds, Look, joined
from privkit_face.search.light import evened

# Detectors know faces of about 10 to 300 pixels, and are best well inside that.
_ZOOM_STEP = 3
_SMALLEST_WELL_SEEN, _LARGEST_WELL_SEEN = 24, 240
_CLOSE_UP_SIDE = 128
_CLOSE_UP_SHARE = 0.4
_HANDICAP = 0.03

SMALL = 48
_MOST_ZOOM, _LEAST_USEFUL_ZOOM = 1.6, 1.3
_MOST_ZOOMED_PIXELS = 6e6
_CELL = 24

_GLANCE_SIDE = 640

_TILE = 2048
_TILE_OVERLAP = 320


def at_every_size(look: Look, pixels: Pixels, threshold: float, sure: float) -> Finds:
    """At full size, then ever smaller, down to where a face that fills the frame is seen."""
    view, zoom = pixels, 1.0
    finds = [_tiled(look, view, threshold)]
    while min(view.shape[:2]) > _LARGEST_WELL_SEEN * 2:
        view, zoom = zoomed(view, 1 / _ZOOM_STEP), zoom / _ZOOM_STEP
        seen = _tiled(look, view, threshold)
        finds.append(_coarse(seen, _SMALLEST_WELL_SEEN, sure).mapped(1 / zoom))
    return joined([*finds, _close_up(look, view, threshold, sure).mapped(1 / zoom)])


def at_a_glance(look: Look, pixels: Pixels, threshold: float) -> Finds:
    zoom = min(1, _GLANCE_SIDE / max(pixels.shape))
    return look(zoomed(pixels, zoom), threshold).mapped(1 / zoom)


def enlarged(look: Look, pixels: Pixels, hints: Finds | None, threshold: float) -> Finds:
    """Small faces, from a look at the places where there is a hint of any, or else everywhere."""
    places = [Box(0, 0, pixels.shape[1], pixels.shape[0])]
    if hints is not None:
        places = list(_places_around(hints[hints.sizes < _SMALLEST_WELL_SEEN], pixels))
    area = sum(place.area for place in places)
    zoom = min(_MOST_ZOOM, math.sqrt(_MOST_ZOOMED_PIXELS / max(1, area)))
    finds = joined(
        _tiled(look, pixels[place.slices], threshold, zoom).mapped(shift=complex(*place[:2]))
        for place in places
        if zoom >= _LEAST_USEFUL_ZOOM
    )
    return finds[finds.sizes <= SMALL]


def zoomed(pixels: Pixels, zoom: float) -> Pixels:
    if zoom == 1:
        return pixels
    if min(pixels.shape[:2]) * zoom < 1:
        pixels = np.pad(pixels, [(0, math.ceil(1 / zoom))] * 2 + [(0, 0)], "edge")
    # Down to a half, linear sampling skips no pixel, and is far quicker than averaging.
    method = cv2.INTER_AREA if zoom < 0.5 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=method), np.uint8)


def _places_around(hints: Finds, pixels: Pixels) -> Iterator[Box]:
    grid = np.zeros([side // _CELL + 1 for side in pixels.shape[:2]], np.uint8)
    cells = np.array([hints.centres.imag, hints.centres.real]) // _CELL
    grid[tuple(cells.clip(0, np.array(grid.shape)[:, None] - 1).astype(int))] = 1
    groups = cv2.connectedComponentsWithStats(cv2.dilate(grid, np.ones((3, 3))))[2][1:, :4]
    bounds = Box(0, 0, pixels.shape[1], pixels.shape[0])
    places = [
        Box(x, y, x + w, y + h).intersection(bounds) for x, y, w, h in (groups * _CELL).tolist()
    ]
    for place in places:
        if not any(place != other and place.share_inside(other) == 1 for other in places):
            yield place


def _close_up(look: Look, pixels: Pixels, threshold: float, sure: float) -> Finds:
    """A detector wants some room around a face."""
    zoom = min(1, _CLOSE_UP_SIDE / min(pixels.shape[:2]))
    small = zoomed(pixels, zoom)
    side = min(small.shape[:2])
    room = side // 2
    framed = np.pad(small, [(room, room), (room, room), (0, 0)], constant_values=128)
    seen = _coarse(_tiled(look, framed, threshold), _CLOSE_UP_SHARE * side, sure)
    return seen.mapped(shift=-room * (1 + 1j)).mapped(1 / zoom)


def _coarse(seen: Finds, well_seen: float, sure: float) -> Finds:
    """A finer look saw small faces far better, and gives any face truer landmarks."""
    seen = seen[(seen.sizes >= well_seen) | (seen.scores >= sure)]
    return seen.scored(np.minimum(seen.scores, np.maximum(seen.scores - _HANDICAP, sure)))


def _tiled(look: Look, pixels: Pixels, threshold: float, zoom: float = 1) -> Finds:
    """A detector's memory grows with the picture."""
    rows, columns = (_spans(length, zoom) for length in pixels.shape[:2])
    return joined(
        look(zoomed(evened(pixels[top:bottom, left:right]), zoom), threshold).mapped(
            1 / zoom, complex(left, top)
        )
        for (top, bottom), (left, right) in product(rows, columns)
    )


def _spans(length: int, zoom: float) -> list[tuple[int, int]]:
    # Only small faces count in an enlarged look.
    overlap = _TILE_OVERLAP if zoom == 1 else SMALL
    count = max(1, math.ceil((length - overlap) / (_TILE / zoom - overlap)))
    stride = (length - overlap) / count
    return [(round(i * stride), round((i + 1) * stride) + overlap) for i in range(count)]
