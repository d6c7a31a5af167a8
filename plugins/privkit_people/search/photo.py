"""The first search of a photo, and the audit's."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from privkit import Mask, Pixels, Sighting
from privkit_people.search import merging, small_people
from privkit_people.search.lens import Lens, Look, bounds, longer_side, mapped
from privkit_people.search.seam import across_the_seam
from privkit_people.search.turning import likely_turns, sureness, turned, turned_back

# Each further look is another chance of a false find, so those have to be surer.
_SCOUT_THRESHOLD = 0.65
_TURNED_THRESHOLD = 0.8
_SWEEP_THRESHOLD = 0.7
_SWEEP_ZOOM = 0.76
_PLAIN_EITHER_WAY, _SAME_BOX_IOU = 0.99, 0.8

_USUAL_SHORT_SIDE = 800
_LEAST_VIDEO_ZOOM = 0.64
_FULL_HD = 1920 * 1088 * 3
_PLAINLY_SEEN = 0.95


def find(lens: Lens, scout: Lens, pixels: Pixels) -> list[Sighting]:
    """`lens` decides who is there. `scout`, which may be the same, says where and how to look."""
    people = _any_way_up(lens, scout, pixels, lens.look(pixels, 1, merging.FAINT))

    def upright(strip: Pixels) -> list[Sighting]:
        return _at_every_size(lens, scout, strip, lens.look(strip, 1, merging.FAINT))

    return merging.joined(list(across_the_seam(upright, pixels)), people)


def find_in_video(lens: Lens, pixels: Pixels) -> list[Sighting]:
    """Quicker: at about the frame's own size, and no more if someone is plainly seen upright."""
    zoom = float(np.clip(min(pixels.shape[:2]) / _USUAL_SHORT_SIDE, _LEAST_VIDEO_ZOOM, 1))
    finds = lens.look(pixels, zoom, merging.THRESHOLD)
    people = merging.distinct(finds)
    if pixels.size > _FULL_HD:
        tiled = small_people.hints_of(lens, pixels)
        people = merging.joined(people, merging.distinct(_sure_of(tiled)))
    if any(each.score >= _PLAINLY_SEEN and each.box.height > each.box.width for each in people):
        return people
    turns, seen = _best_turn(lens, lens, pixels, finds)
    return merging.joined(_back(merging.distinct(_likely(seen)), turns, pixels, people), people)


def sweep(look: Look, pixels: Pixels) -> list[Sighting]:
    width = pixels.shape[1]
    mirrored = look(np.ascontiguousarray(pixels[:, ::-1]), _SWEEP_ZOOM, _SWEEP_THRESHOLD)
    return merging.distinct(
        mapped(mirrored, lambda box: box._replace(left=width - box.right, right=width - box.left))
    )


def _any_way_up(
    lens: Lens, scout: Lens, pixels: Pixels, finds: Sequence[Sighting]
) -> list[Sighting]:
    people = _at_every_size(lens, scout, pixels, finds)
    turns, seen = _best_turn(lens, scout, pixels, finds)
    if not turns:
        return people
    upright = _at_every_size(lens, scout, turned(pixels, turns), seen)
    return merging.joined(_back(upright, turns, pixels, people), people)


def _best_turn(
    lens: Lens, scout: Lens, pixels: Pixels, finds: Sequence[Sighting]
) -> tuple[int, Sequence[Sighting]]:
    """With what the lens sees that way up. A glance often mistakes a portrait for a turned one."""
    looks = {
        turns: lens.look(turned(pixels, turns), 1, merging.FAINT)
        for turns in likely_turns(scout, pixels)
    }
    best = max(looks, key=lambda turns: sureness(looks[turns]), default=0)
    is_better = best and sureness(looks[best]) > max(_TURNED_THRESHOLD, sureness(finds))
    return (best, looks[best]) if is_better else (0, [])


def _back(
    finds: Sequence[Sighting], turns: int, pixels: Pixels, unturned: Sequence[Sighting]
) -> list[Sighting]:
    """Whole boxes for masks, unless they are plain either way up: a segmenter would see them on
    their heads."""
    plain = [each.box for each in unturned if each.score >= _PLAIN_EITHER_WAY]
    return [
        each
        if any(each.box.iou(box) >= _SAME_BOX_IOU for box in plain)
        else replace(each, mask=Mask.filled(each.box))
        for each in mapped(finds, partial(turned_back, turns=turns, pixels=pixels))
    ]


def _at_every_size(
    lens: Lens, scout: Lens, pixels: Pixels, finds: Sequence[Sighting]
) -> list[Sighting]:
    picture = bounds(pixels)
    if scout is lens and not small_people.tiles(picture):
        return merging.distinct(_likely(finds))
    hints = small_people.hints_of(scout, pixels)
    speck = small_people.SPECK * longer_side(picture) / lens.usual_side
    whole = merging.believed(finds, hints, speck)
    people = merging.joined(small_people.close_looks(lens, pixels, hints), whole)
    return merging.with_newcomers(people, _sure_of(hints))


def _likely(finds: Sequence[Sighting]) -> list[Sighting]:
    return [each for each in finds if each.score >= merging.THRESHOLD]


def _sure_of(hints: Sequence[Sighting]) -> list[Sighting]:
    return [hint for hint in hints if hint.score >= _SCOUT_THRESHOLD]
