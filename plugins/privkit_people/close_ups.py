"""Gives people who would be a blur in a large picture a closer look."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from privkit import Box, Mask, Outline, Pixels

Outliner = Callable[[Pixels, list[Box]], Iterable[Mask]]
"""Gives a mask for each box from one look at a picture."""

# A box's longer side in the model's input.
_SHARP_FROM = 112
_MAX_CLOSE_UPS = 6


def outline_with_close_ups(
    outline: Outliner, pixels: Pixels, boxes: Sequence[Box], side: int, smallest: int
) -> list[Mask]:
    """`side` is the model's input. A box that stays under `smallest` in it is its own mask."""
    masks = {box: Mask.filled(box) for box in boxes}
    picture = Box(0, 0, pixels.shape[1], pixels.shape[0])
    for window, members in plan_windows(picture, boxes, side, smallest):
        local = [box.moved(-window.left, -window.top) for box in members]
        for box, mask in zip(members, outline(pixels[window.slices], local), strict=True):
            masks[box] = redrawn(mask, mask.box.moved(window.left, window.top), np.asarray)
    return [masks[box] for box in boxes]


def plan_windows(
    picture: Box, boxes: Sequence[Box], side: int, smallest: int
) -> list[tuple[Box, list[Box]]]:
    """The crops to look at, with the boxes to outline in each. The largest people come first."""

    def seen_size(box: Box, window: Box) -> float:
        return _longer_side(box) * side / math.sqrt(window.area)

    can_zoom = picture.area >= (1.5 * side) ** 2
    small = {box for box in boxes if can_zoom and seen_size(box, picture) < _SHARP_FROM}
    windows: list[tuple[Box, list[Box]]] = []
    while small and len(windows) < _MAX_CLOSE_UPS:
        largest = max(small, key=lambda box: (_longer_side(box), box))
        margin = max(side // 2, 2 * _longer_side(largest))
        window = largest.grown(margin).intersection(picture)
        inside = {box for box in small if box.share_inside(window) == 1} | {largest}
        windows.append((window, sorted(inside)))
        small -= inside
    close = {box for _, members in windows for box in members}
    windows.append((picture, sorted(set(boxes) - close)))
    planned = [
        (window, [box for box in members if seen_size(box, window) >= smallest])
        for window, members in windows
    ]
    return [(window, members) for window, members in planned if members]


def redrawn(mask: Mask, box: Box, redraw: Callable[[NDArray[np.bool_]], NDArray[np.bool_]]) -> Mask:
    """The same kind of mask in another box, with each of its arrays redrawn."""
    if isinstance(mask, Outline):
        return Outline(box, *map(redraw, (mask.pixels, mask.likely, mask.sure)))
    return Mask(box, redraw(mask.pixels))


def _longer_side(box: Box) -> int:
    return max(box.width, box.height)
