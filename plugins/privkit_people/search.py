"""How to search a picture with a detector of fixed input size, so as to miss nobody."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from privkit import Box, Mask, Pixels, Sighting

Look = Callable[[Pixels, float, float], Sequence[Sighting]]
"""Takes a picture, a zoom relative to the detector's usual input size, and a score threshold."""

_THRESHOLD = 0.3
# Each further look is another chance of a false find, so those have to be surer.
_TILE_THRESHOLD = 0.6
_SWEEP_THRESHOLD = 0.7
_SWEEP_ZOOM = 0.76
_GLANCE_ZOOM = 0.48
_USUAL_SHORT_SIDE = 800
_LEAST_VIDEO_ZOOM = 0.64
_FULL_HD = 1920 * 1088 * 3
_PLAINLY_SEEN = 0.95

_TILE = (1700, 1275)
_TILE_OVERLAP = 300
_TILE_EDGE = 4
# Tiles are only worth it where they magnify by this much.
_MIN_TILE_GAIN = 1.15

_DUPLICATE_IOU = 0.7
_SURE = 0.7


def find_in_video(look: Look, pixels: Pixels) -> list[Sighting]:
    """Quicker: at about the frame's own size, and upright only if someone is plainly seen so."""
    zoom = float(np.clip(min(pixels.shape[:2]) / _USUAL_SHORT_SIDE, _LEAST_VIDEO_ZOOM, 1))
    finds = look(pixels, zoom, _THRESHOLD)
    people = _with_small_people(finds, look, pixels) if pixels.size > _FULL_HD else distinct(finds)
    is_plain = any(f.score >= _PLAINLY_SEEN and f.box.height > f.box.width for f in people)
    return people if is_plain else _any_way_up(people, look, pixels)


def find(look: Look, pixels: Pixels) -> list[Sighting]:
    return _any_way_up(_with_small_people(look(pixels, 1, _THRESHOLD), look, pixels), look, pixels)


def _any_way_up(people: list[Sighting], look: Look, pixels: Pixels) -> list[Sighting]:
    turns = _turns_to_upright(look, pixels)
    turned = look(_turned(pixels, turns), 1, _THRESHOLD) if turns else []
    # A glance often mistakes a close portrait for a turned one.
    if _best_score(turned) <= _best_score(people):
        return people
    turned = _with_small_people(turned, look, _turned(pixels, turns))
    # They get whole boxes for masks, since a segmenter would see them on their heads.
    back = [_mapped(find, lambda box: _turned_back(box, turns, pixels)) for find in turned]
    return _joined([replace(find, mask=Mask.filled(find.box)) for find in back], people)


def _mapped(find: Sighting, to_picture: Callable[[Box], Box]) -> Sighting:
    return Sighting(to_picture(find.box), find.score, carried=tuple(map(to_picture, find.carried)))


def _best_score(finds: Iterable[Sighting]) -> float:
    return max((find.score for find in finds), default=0)


def _with_small_people(finds: Sequence[Sighting], look: Look, pixels: Pixels) -> list[Sighting]:
    picture = Box(0, 0, pixels.shape[1], pixels.shape[0])
    small = distinct(find for tile in tiles(picture) for find in _small_people(look, pixels, tile))
    return _joined(distinct(finds), small)


def _joined(first: list[Sighting], second: list[Sighting]) -> list[Sighting]:
    return first + [new for new in second if not any(_is_repeat(new, old) for old in first)]


def _turns_to_upright(look: Look, pixels: Pixels) -> int:
    """For a sideways photo with no tag to say so. Detectors are surest of upright people."""
    glances = [look(_turned(pixels, turns), _GLANCE_ZOOM, _THRESHOLD) for turns in range(4)]
    return int(np.argmax([_best_score(finds) for finds in glances]))


def _turned(pixels: Pixels, turns: int) -> Pixels:
    return np.ascontiguousarray(np.rot90(pixels, turns))


def _turned_back(box: Box, turns: int, pixels: Pixels) -> Box:
    for turn in reversed(range(turns)):
        width = pixels.shape[0] if turn % 2 else pixels.shape[1]
        box = Box(width - box.bottom, box.left, width - box.top, box.right)
    return box


def sweep(look: Look, pixels: Pixels) -> list[Sighting]:
    width = pixels.shape[1]
    mirrored = look(np.ascontiguousarray(pixels[:, ::-1]), _SWEEP_ZOOM, _SWEEP_THRESHOLD)
    return distinct(
        _mapped(find, lambda box: box._replace(left=width - box.right, right=width - box.left))
        for find in mirrored
    )


def tiles(picture: Box) -> list[Box]:
    """Overlapping tiles, so that anyone up to the overlap in size lies whole in one of them."""
    width, height = _TILE if picture.width >= picture.height else _TILE[::-1]
    if max(picture.width / width, picture.height / height) < _MIN_TILE_GAIN:
        return []
    return [
        Box(left, top, right, bottom)
        for top, bottom in _spans(picture.height, height)
        for left, right in _spans(picture.width, width)
    ]


def _spans(length: int, longest: int) -> list[tuple[int, int]]:
    count = max(1, math.ceil((length - _TILE_OVERLAP) / (longest - _TILE_OVERLAP)))
    stride = (length - _TILE_OVERLAP) / count
    return [(round(i * stride), round((i + 1) * stride) + _TILE_OVERLAP) for i in range(count)]


def _small_people(look: Look, pixels: Pixels, tile: Box) -> Iterator[Sighting]:
    """Someone who is cut by the tile's edge is whole in another tile, or in the whole picture."""
    picture = Box(0, 0, pixels.shape[1], pixels.shape[0])
    for find in look(pixels[tile.slices], 1, _TILE_THRESHOLD):
        placed = _mapped(find, lambda box: box.moved(tile.left, tile.top))
        if placed.box.grown(_TILE_EDGE).intersection(picture).share_inside(tile) == 1:
            yield placed


def distinct(finds: Iterable[Sighting]) -> list[Sighting]:
    people: list[Sighting] = []
    for find in sorted(finds, key=lambda each: -each.score):
        if not any(_is_repeat(find, known) for known in people):
            people.append(find)
    return people


def _is_repeat(find: Sighting, known: Sighting) -> bool:
    """The same box again, or a doubtful one around a large part of a known person.

    A small box inside a large one stays: it may be somebody in the background.
    """
    is_part = find.box.share_inside(known.box) >= 0.9 and find.box.area >= known.box.area / 4
    return find.box.iou(known.box) >= _DUPLICATE_IOU or (is_part and find.score < _SURE)
