"""Who is generated with whom, which pixels are whose, and the crop that each group is made in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from privkit import Box, Mask, Sighting, union_within

_MARGIN_PIXELS = 3
# Shares of the person's size. The seam lies beyond the margin, and fades into the photo.
_SEAM = 0.01
_MIN_SEAM_PIXELS = 2
_CONTEXT = 0.08
# Stable Diffusion 1.5 repeats its subject in a picture much longer than this.
_MAX_ASPECT = 1.5
_STEADY_FRAMES = 9

CropPlan = tuple[Box, tuple[int, int]]
"""A window that holds the subject, and the width and height at which to generate it."""


@dataclass(frozen=True, eq=False)
class Figure:
    """One person in one frame."""

    seen: Sighting
    body: Mask
    """Their tight mask and their face."""
    reach: Mask
    """That with the margin and the seam."""
    seam: int

    @classmethod
    def of(cls, seen: Sighting, margin: float, bounds: Box) -> "Figure":
        parts = [seen.region, *([Mask.filled(seen.face.box)] if seen.face else [])]
        box = box_around(parts).intersection(bounds)
        body, size = Mask(box, union_within(parts, box)), size_of(seen)
        seam = max(_MIN_SEAM_PIXELS, round(_SEAM * size))
        reach = body.widened(_MARGIN_PIXELS + round(margin * size) + seam, bounds)
        return cls(seen, body, reach, seam)

    @property
    def is_outlined(self) -> bool:
        """False if the segmenter failed, and their mask is their whole box."""
        return not self.seen.region.pixels.all()


def size_of(seen: Sighting) -> int:
    return max(seen.box.width, seen.box.height)


def box_around(masks: Iterable[Mask]) -> Box:
    return reduce(Box.union, (mask.box for mask in masks))


def touching(masks: Sequence[Mask]) -> list[list[int]]:
    """Indices in groups, so that no mask of one group shares a pixel with one of another."""
    groups: list[list[int]] = []
    for index, mask in enumerate(masks):
        met = [group for group in groups if any(_meet(mask, masks[each]) for each in group)]
        groups = [group for group in groups if group not in met]
        groups.append(sorted([index, *(each for group in met for each in group)]))
    return sorted(groups)


def _meet(one: Mask, other: Mask) -> bool:
    shared = one.box.intersection(other.box)
    return bool(shared.area and (one.within(shared) & other.within(shared)).any())


def plan_crop(subject: Box, bounds: Box, side: int) -> CropPlan:
    return _fitted(_with_context(subject, bounds), bounds, side)


def _fitted(window: Box, bounds: Box, side: int) -> CropPlan:
    shortest = max(window.width, window.height) / _MAX_ASPECT
    window = _at_least(window, shortest, shortest, bounds)

    step = max(1, side // 8)
    scale = min(side / window.area**0.5, _MAX_ASPECT * side / max(window.width, window.height))
    width, height = (
        step * max(1, round(length * scale / step)) for length in (window.width, window.height)
    )
    # Rounding changed the shape, and a stretched crop would give a stretched body.
    return _shaped(window, (width, height), bounds), (width, height)


def plan_steady_crops(subjects: Sequence[Box], bounds: Box, side: int) -> list[CropPlan]:
    """For the frames of a track: windows that glide, and one size for all.

    A seed gives the same noise only at the same size.
    """
    from scipy.ndimage import maximum_filter1d, uniform_filter1d

    outwards = np.array([-1, -1, 1, 1])
    # An average of the furthest reaches around a frame is never short of that frame's own.
    furthest = maximum_filter1d(np.array(subjects, float) * outwards, _STEADY_FRAMES, axis=0)
    edges = uniform_filter1d(furthest, _STEADY_FRAMES, axis=0).round() * outwards
    windows = [_with_context(Box.around(*each), bounds) for each in edges]
    largest = Box(0, 0, max(w.width for w in windows), max(w.height for w in windows))
    _, size = _fitted(largest, bounds, side)
    return [(_shaped(window, size, bounds), size) for window in windows]


def _with_context(subject: Box, bounds: Box) -> Box:
    return subject.grown(round(_CONTEXT * max(subject.width, subject.height))).intersection(bounds)


def _shaped(window: Box, size: tuple[int, int], bounds: Box) -> Box:
    zoom = max(window.width / size[0], window.height / size[1])
    return _at_least(window, size[0] * zoom, size[1] * zoom, bounds)


def _at_least(box: Box, width: float, height: float, bounds: Box) -> Box:
    """Grown about its middle, and slid back inside the bounds as far as those allow."""

    def span(start: int, end: int, wanted: float, limit: int) -> tuple[int, int]:
        length = min(limit, max(end - start, round(wanted)))
        first = int(np.clip((start + end - length) // 2, 0, limit - length))
        return first, first + length

    left, right = span(box.left, box.right, width, bounds.right)
    top, bottom = span(box.top, box.bottom, height, bounds.bottom)
    return Box(left, top, right, bottom)
