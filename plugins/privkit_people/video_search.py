"""How to search each frame of a video with a small detector."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from privkit import Box, Mask, Pixels, Sighting, union_within

Look = Callable[[Pixels, int, float], Sequence[Sighting]]
"""Takes a picture, the length to which its longer side is scaled, and a score threshold."""

_THRESHOLD = 0.3
# Each further look is another chance of a false find, so those have to be surer.
_TURNED_HINT, _TURNED_THRESHOLD = 0.4, 0.6
_PLAINLY_SEEN = 0.7

# Frames are searched at their own size, within these limits for the longer side.
_LEAST_SIDE, _MOST_SIDE = 416, 2560
# A small detector sees too little of a large picture at once to know someone who fills it.
_OVERVIEW_SIDE = 320
_LARGE_SHARE = 0.4
_ROTATIONS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
_SAME_PERSON_IOU = 0.5
_PART_SHARE, _KNOWN_SHARE = 0.85, 0.6


def find(look: Look, pixels: Pixels) -> list[Sighting]:
    """Upright people of any size."""
    side = _side_for(pixels)
    people = list(look(pixels, side, _THRESHOLD))
    if side < 1.5 * _OVERVIEW_SIDE:
        return people
    large = [
        each
        for each in look(pixels, _OVERVIEW_SIDE, _THRESHOLD)
        if max(each.box.width, each.box.height) >= _LARGE_SHARE * min(pixels.shape[:2])
    ]
    return _joined(large, people)


def find_turned(look: Look, pixels: Pixels, known: Sequence[Sighting]) -> list[Sighting]:
    """Further people, who lie or are upside down. Only the turn that promises most is searched."""

    def new(finds: Sequence[Sighting], turns: int) -> list[Sighting]:
        back = (_turned_back(each, turns, pixels) for each in finds)
        return [each for each in back if not _is_known(each, known)]

    side = max(_LEAST_SIDE, _side_for(pixels) // 2)
    glances = {n: new(look(_turned(pixels, n), side, _TURNED_HINT), n) for n in (1, 2, 3)}
    turns = max(glances, key=lambda each: sum(find.score**2 for find in glances[each]))
    if not glances[turns]:
        return []
    finds = _joined(new(find(look, _turned(pixels, turns)), turns), glances[turns])
    return [each for each in finds if each.score >= _TURNED_THRESHOLD]


def _side_for(pixels: Pixels) -> int:
    return int(np.clip(max(pixels.shape[:2]), _LEAST_SIDE, _MOST_SIDE))


def _is_known(new: Sighting, known: Sequence[Sighting]) -> bool:
    """Two people side by side can look like one who lies."""
    taken = union_within((Mask.filled(each.box) for each in known), new.box)
    return bool(taken.sum() >= _KNOWN_SHARE * new.box.area)


def _joined(first: Sequence[Sighting], second: Sequence[Sighting]) -> list[Sighting]:
    """Two looks' finds. Someone whom both show gets a box around both."""
    people = list(first)
    for new in second:
        repeated = [at for at, old in enumerate(first) if _is_repeat(new, old)]
        if not repeated:
            people.append(new)
            continue
        at = max(repeated, key=lambda each: new.box.iou(first[each].box))
        old = people[at]
        score, things = max(old.score, new.score), old.carried or new.carried
        people[at] = replace(old, box=old.box.union(new.box), score=score, carried=things)
    return people


def _is_repeat(new: Sighting, old: Sighting) -> bool:
    """The same box again, or a doubtful one around a part of the same person."""
    is_part = new.box.share_inside(old.box) >= _PART_SHARE and new.score < _PLAINLY_SEEN
    return is_part or new.box.iou(old.box) >= _SAME_PERSON_IOU


def _turned(pixels: Pixels, turns: int) -> Pixels:
    return np.asarray(cv2.rotate(pixels, _ROTATIONS[turns]), np.uint8)


def _turned_back(find: Sighting, turns: int, pixels: Pixels) -> Sighting:
    def back(box: Box) -> Box:
        for turn in reversed(range(turns)):
            width = pixels.shape[0] if turn % 2 else pixels.shape[1]
            box = Box(width - box.bottom, box.left, width - box.top, box.right)
        return box

    return Sighting(back(find.box), find.score, carried=tuple(map(back, find.carried)))
