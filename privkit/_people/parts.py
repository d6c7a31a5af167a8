"""One person, one number: joins the boxes that a finder put on a head, a trunk or a pair of legs.

In doubt boxes stay apart. Two numbers on one person are a nuisance, but one number on two people
would let `keep` pass to a stranger.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from privkit._people.grades import united
from privkit._types.geometry import Box
from privkit._types.person import Landmarks, Sighting

Poses = Callable[[Box], Landmarks | None]
"""The landmarks of whoever is in a box. It is only asked where they would decide something."""

_HEAD, _LEGS = slice(0, 11), slice(25, 29)
_SEEN_FROM = 0.8

_INSIDE_FROM = 0.85
# The share of their joint width that two boxes on one person have in common.
_SAME_SIDES_FROM = 0.72
# In widths of the larger box: how far the other's top may be above or below its own.
_SAME_TOP = (-0.2, 0.13)
_SAME_PLACE = 0.1
_SHORTER_BELOW = 0.85
_DOUBLE_IOU = 0.55
# In pixels. The pose of anyone smaller is a guess, and the same for their neighbour.
_READABLE_FROM = 48
# Someone right behind another gives the same pose, so a box that is this sure is never a double.
_SURE = 0.9


def joined(finds: Sequence[Sighting], poses: Poses) -> list[Sighting]:
    """A box joins a larger one only if it could belong to nobody else."""
    groups: list[list[Sighting]] = []
    for find in sorted(finds, key=lambda each: (-each.box.area, each.box)):
        owners = [group for group in groups if any(_is_part(find, whole, poses) for whole in group)]
        if len(owners) == 1:
            owners[0].append(find)
        else:
            groups.append([find])
    return [_as_one(group) for group in groups]


def _as_one(group: Sequence[Sighting]) -> Sighting:
    if len(group) == 1:
        return group[0]
    has_masks = any(each.mask for each in group)
    return replace(
        group[0],
        box=reduce(Box.union, (each.box for each in group)),
        score=max(each.score for each in group),
        mask=united([each.region for each in group]) if has_masks else None,
        carried=tuple(thing for each in group for thing in each.carried),
        parts=tuple(each.box for each in group),
    )


def _is_part(part: Sighting, whole: Sighting, poses: Poses) -> bool:
    if not part.box.intersection(whole.box).area:
        return False
    is_doubtful = min(part.score, whole.score) < _SURE
    return (
        _is_upper_part(part.box, whole.box, poses)
        or (is_doubtful and _is_double(part.box, whole.box, poses))
        or (part.score < _SURE and _is_legs(part.box, whole.box, poses))
    )


def _is_upper_part(part: Box, whole: Box, poses: Poses) -> bool:
    """Where someone is half hidden, a finder tries several lengths, all from the same head."""
    drop = (part.top - whole.top) / whole.width
    if not (_is_in_line(part, whole) and _SAME_TOP[0] <= drop <= _SAME_TOP[1]):
        return False
    if part.height > _SHORTER_BELOW * whole.height:
        return False
    pose = poses(whole)
    return pose is None or _holds(part, _middle(pose, _HEAD))


def _is_double(part: Box, whole: Box, poses: Poses) -> bool:
    """Nearly the same box, with the same head in it."""
    if part.iou(whole) < _DOUBLE_IOU or max(part.width, part.height) < _READABLE_FROM:
        return False
    if not (one := poses(part)) or not (other := poses(whole)):
        return False
    return _are_in_one_place(one, other, _HEAD, whole) and _holds(part, _middle(other, _HEAD))


def _is_legs(part: Box, whole: Box, poses: Poses) -> bool:
    """A child in front of someone has such a box too, but has a head in it."""
    is_lower_half = 3 * (part.top - whole.top) >= whole.height
    if not (_is_in_line(part, whole) and is_lower_half and (pose := poses(whole))):
        return False
    if pose.visibility[_LEGS].min() < _SEEN_FROM or not _holds(part, _middle(pose, _LEGS)):
        return False
    own = poses(part)
    return own is not None and (
        not _holds(part, _middle(own, _HEAD)) and _are_in_one_place(own, pose, _LEGS, whole)
    )


def _is_in_line(part: Box, whole: Box) -> bool:
    sides = part.intersection(whole).width / part.union(whole).width
    return sides >= _SAME_SIDES_FROM and part.share_inside(whole) >= _INSIDE_FROM


def _are_in_one_place(one: Landmarks, other: Landmarks, joints: slice, whole: Box) -> bool:
    distance = np.linalg.norm(_middle(one, joints) - _middle(other, joints))
    return bool(distance <= _SAME_PLACE * whole.width)


def _middle(pose: Landmarks, joints: slice) -> NDArray[np.float32]:
    return np.asarray(pose.points[joints, :2].mean(axis=0))


def _holds(box: Box, point: NDArray[np.float32]) -> bool:
    return bool(box.left <= point[0] <= box.right and box.top <= point[1] <= box.bottom)
