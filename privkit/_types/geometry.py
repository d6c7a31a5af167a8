"""Places in a frame, in whole pixels from the top left corner."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Box(NamedTuple):
    """A rectangle. `right` and `bottom` are exclusive, as in a slice."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, left: float, top: float, right: float, bottom: float) -> Box:
        """The smallest box of whole pixels that holds these coordinates."""
        return cls(math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom))

    @property
    def width(self) -> int:
        return max(0, self.right - self.left)

    @property
    def height(self) -> int:
        return max(0, self.bottom - self.top)

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def slices(self) -> tuple[slice, slice]:
        """Rows and columns, so that `pixels[box.slices]` is the crop."""
        return (
            slice(max(0, self.top), max(0, self.bottom)),
            slice(max(0, self.left), max(0, self.right)),
        )

    def grown(self, margin: int) -> Box:
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def moved(self, right: int, down: int) -> Box:
        return Box(self.left + right, self.top + down, self.right + right, self.bottom + down)

    def intersection(self, other: Box) -> Box:
        """What both boxes hold. Its area is 0 if they do not meet."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(left, top, max(left, right), max(top, bottom))

    def union(self, other: Box) -> Box:
        """The smallest box that holds both."""
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Box(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def iou(self, other: Box) -> float:
        shared = self.intersection(other).area
        return shared / (self.area + other.area - shared) if shared else 0.0

    def share_inside(self, other: Box) -> float:
        """How much of this box lies in the other, from 0 to 1."""
        return self.intersection(other).area / max(1, self.area)


@dataclass(frozen=True, eq=False)
class Mask:
    """A set of pixels, stored as a crop so that a crowd in a large photo stays small."""

    box: Box
    pixels: NDArray[np.bool_]

    def __post_init__(self) -> None:
        if self.pixels.dtype != bool or self.pixels.shape != (self.box.height, self.box.width):
            raise ValueError(f"a mask needs a bool array with the size of its box, {self.box}")

    @classmethod
    def filled(cls, box: Box) -> Mask:
        return cls(box, np.ones((box.height, box.width), bool))

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.pixels))

    def within(self, box: Box) -> NDArray[np.bool_]:
        """The mask as an array that lines up with `box`. Pass `frame.box` for the whole frame."""
        return union_within([self], box)

    def without(self, other: Mask) -> Mask:
        """In the same box."""
        return Mask(self.box, self.pixels & ~other.within(self.box))

    def widened(self, margin: int, bounds: Box) -> Mask:
        """Every pixel of `bounds` that is at most `margin` pixels from the mask."""
        import cv2

        box = self.box.grown(margin).intersection(bounds)
        if not box.area:
            return Mask.filled(box)
        outside = np.logical_not(self.within(box)).astype(np.uint8)
        distance = cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        return Mask(box, distance <= margin)


@dataclass(frozen=True, eq=False)
class Outline(Mask):
    """A mask that says how sure it is. `pixels` is the cautious whole: all that may be the person.

    Hiding uses the whole. A kept person shows as far as `likely` goes, and where two people's
    masks meet, the surer one has the better claim.
    """

    likely: NDArray[np.bool_]
    """The best guess, which lies within `pixels`."""
    sure: NDArray[np.bool_]
    """What is this person beyond doubt, which lies within `likely`. It may be empty."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for part, whole in ((self.likely, self.pixels), (self.sure, self.likely)):
            if (Mask(self.box, part).pixels & ~whole).any():
                raise ValueError(
                    "an outline needs `sure` within `likely`, and that within `pixels`"
                )

    @classmethod
    def unknown(cls, box: Box) -> Outline:
        """For a model that failed: the person may be anywhere in the box."""
        nothing = np.zeros((box.height, box.width), bool)
        return cls(box, ~nothing, nothing, nothing)


class PaintedMask(Mask):
    """One that the user made. Nothing changes it."""


def union_within(masks: Iterable[Mask], box: Box) -> NDArray[np.bool_]:
    """The pixels that are in any of the masks, as an array that lines up with `box`."""
    union = np.zeros((box.height, box.width), bool)
    for mask in masks:
        shared = mask.box.intersection(box)
        source = shared.moved(-mask.box.left, -mask.box.top)
        union[shared.moved(-box.left, -box.top).slices] |= mask.pixels[source.slices]
    return union
