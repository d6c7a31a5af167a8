"""Boxes, masks and joints: in pixels, inside the picture, and where their person is."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from privkit._types.clip import Pixels
from privkit._types.contracts.values import ContractError, expect_floats, expect_number, shown
from privkit._types.geometry import Box, Mask, Outline
from privkit._types.person import FaceMesh, Hand, Landmarks

# Fractions of the picture end up here, however they were rounded.
_CORNER = Box(-2, -2, 2, 2)
# Rounding and clipping leave boxes this thin with no pixel in them.
_SLIVER = 4
# A mask with less of its box hides nobody, and yet would pass every check.
_NEARLY_EMPTY = 0.02
# With this much of its box, a mask may cover whatever else it likes.
_ON_ITS_BOX = 0.15
_JOINTS = 33
_MESH_POINTS, _HAND_JOINTS = 468, 21
_MESH_ON_ITS_FACE = 0.1


def bounds_of(pixels: Pixels) -> Box:
    return Box(0, 0, pixels.shape[1], pixels.shape[0])


def corners_of(value: Any) -> tuple[float, float, float, float]:
    try:
        left, top, right, bottom = corners = tuple(map(float, value))
    except (TypeError, ValueError):
        raise ContractError("boxes as left, top, right, bottom", shown(value)) from None
    if not math.isfinite(sum(corners)):
        raise ContractError("boxes of finite numbers", _spelt(corners))
    return left, top, right, bottom


def box_inside(value: Any, bounds: Box) -> Box | None:
    """In whole pixels and clipped to the picture. None for a sliver that holds no pixel."""
    corners = corners_of(value)
    box = Box.around(*corners)
    inside = box.intersection(bounds)
    if any(corners) and _is_in_corner(box) and min(bounds.width, bounds.height) > 2 * _SLIVER:
        raise fractions_error(corners)
    if inside.area:
        return inside
    across, down = box.right - box.left, box.bottom - box.top
    is_thin, is_flat = abs(across) < _SLIVER, abs(down) < _SLIVER
    is_at_side = min(abs(box.right), abs(box.left - bounds.right)) < _SLIVER
    is_at_end = min(abs(box.bottom), abs(box.top - bounds.bottom)) < _SLIVER
    if (is_thin and (is_at_side or is_flat)) or (is_flat and is_at_end):
        return None
    if across <= 0 or down <= 0:
        found = f"{_spelt(corners)}, which looks like x, y, width, height"
        raise ContractError("boxes as left, top, right, bottom", found)
    expected = f"boxes inside the picture, which is {bounds.width}x{bounds.height} pixels"
    raise ContractError(expected, _spelt(corners))


def fractions_error(corners: tuple[float, ...]) -> ContractError:
    found = f"{_spelt(corners)}, which looks like fractions of the picture"
    return ContractError("boxes in pixels", found)


def mask_for(mask: object, box: Box, bounds: Box) -> Mask:
    """Clipped to the picture. One that is empty, or nearly so, covers its box."""
    if not isinstance(mask, Mask):
        raise ContractError("masks as privkit.Mask", shown(mask))
    if not all(isinstance(side, int | np.integer) for side in mask.box):
        raise ContractError("masks whose boxes are in whole pixels", _spelt(mask.box))
    box = Box.around(*box).intersection(bounds)
    if (inside := mask.box.intersection(bounds)) != mask.box:
        mask = _clipped(mask, inside)
    covered = _count_in(mask, box)
    if _is_in_its_crop(mask, box) or (
        covered < _ON_ITS_BOX * box.area and 2 * _count_in(mask, _near(box)) < mask.area
    ):
        found = f"one at {_spelt(mask.box)} for the box {_spelt(box)}"
        raise ContractError("masks that lie on their own boxes, in the picture's pixels", found)
    if covered >= max(1, _NEARLY_EMPTY * box.area):
        return mask
    return Outline.unknown(box) if isinstance(mask, Outline) else Mask.filled(box)


def face_points(points: Any, box: Box) -> tuple[tuple[float, float], ...]:
    try:
        pairs = tuple((float(x), float(y)) for x, y in points)
    except (TypeError, ValueError):
        raise ContractError("a face's landmarks as pairs of x and y", shown(points)) from None
    if pairs:
        x, y = (sum(axis) / len(pairs) for axis in zip(*pairs, strict=True))
        reach = box.grown(max(box.width, box.height))
        if not (reach.left <= x <= reach.right and reach.top <= y <= reach.bottom):
            found = f"some around {_spelt((x, y))} for the box {_spelt(box)}"
            raise ContractError("landmarks on their face, in the picture's pixels", found)
    return pairs


def face_mesh(mesh: FaceMesh, box: Box) -> FaceMesh:
    expect_number(mesh.score, "a score")
    expect_floats(mesh.points, "points", (_MESH_POINTS, 3))
    if mesh.box.iou(box) < _MESH_ON_ITS_FACE:
        found = f"one at {_spelt(mesh.box)} for the box {_spelt(box)}"
        raise ContractError("meshes on their faces, in the picture's pixels", found)
    return mesh


def hand(found: Hand, near: Sequence[Box]) -> Hand:
    expect_number(found.score, "a score")
    expect_floats(found.points, "points", (_HAND_JOINTS, 3))
    is_near = any(found.box.grown(1).intersection(box.grown(box.width)).area for box in near)
    if _is_in_corner(found.box) or not is_near:
        wanted = "hands at the given places, in the picture's pixels"
        raise ContractError(wanted, f"one at {_spelt(found.box)}")
    return found


def body_joints(joints: object, box: Box) -> Landmarks:
    """Joints that are out of view may lie anywhere, so only the nearest one is held to the box."""
    if not isinstance(joints, Landmarks):
        raise ContractError("privkit.Landmarks or None", shown(joints))
    expect_number(joints.score, "a score")
    x, y, _ = expect_floats(joints.points, "points", (_JOINTS, 3)).T
    visibility = expect_floats(joints.visibility, "visibility", (_JOINTS,))
    for extreme in (visibility.min(), visibility.max()):
        expect_number(extreme, "visibility", 0, 1)
    reach = box.grown(max(box.width, box.height))
    is_near = (reach.left <= x) & (x <= reach.right) & (reach.top <= y) & (y <= reach.bottom)
    if not is_near.any() or max(np.abs(x).max(), np.abs(y).max()) <= _CORNER.right:
        found = f"some around {_spelt((x.mean(), y.mean()))} for the box {_spelt(box)}"
        raise ContractError("joints on their person, in the picture's pixels", found)
    return joints


def _clipped(mask: Mask, box: Box) -> Mask:
    if not isinstance(mask, Outline):
        return Mask(box, mask.within(box))
    likely, sure = (Mask(mask.box, part).within(box) for part in (mask.likely, mask.sure))
    return Outline(box, mask.within(box), likely, sure)


def _is_in_corner(box: Box) -> bool:
    return _CORNER.left <= min(box) and max(box) <= _CORNER.right


def _is_in_its_crop(mask: Mask, box: Box) -> bool:
    """Placed as if its box were the whole picture."""
    is_moved = box.left > box.width / 10 + 1 or box.top > box.height / 10 + 1
    return is_moved and mask.box == (0, 0, box.width, box.height) and mask.area > 0


def _near(box: Box) -> Box:
    least = 2 + max(box.width, box.height) // 10
    across, down = max(least, box.width // 4), max(least, box.height // 4)
    return Box(box.left - across, box.top - down, box.right + across, box.bottom + down)


def _count_in(mask: Mask, box: Box) -> int:
    shared = mask.box.intersection(box).moved(-mask.box.left, -mask.box.top)
    return int(np.count_nonzero(mask.pixels[shared.slices]))


def _spelt(numbers: tuple[float, ...]) -> str:
    return f"({', '.join(f'{round(float(number), 2):g}' for number in numbers)})"
