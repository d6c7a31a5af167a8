"""What to erase in a photo: the person, their things and their shadow, and little else."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Frame, Mask, Outline, Sighting, union_within
from privkit_removal.physical.options import RemoveOptions
from privkit_removal.physical.shadow import contact_shadow

_MARGIN_PIXELS = 3
# Shares of the person's size. An `Outline` already holds what its model was in doubt about.
_MARGIN, _OUTLINE_MARGIN = 0.03, 0.01
_MORE_MARGIN_PER_ATTEMPT = 0.04
# Gaps up to twice this wide go too. They hold little but the person's colour and shade.
_GAPS = 0.02


class Holes(NamedTuple):
    erased: NDArray[np.bool_]
    unknown: NDArray[np.bool_]
    """The holes, and everyone else's pixels, from which no fill may be made."""


def holes_in(
    frame: Frame,
    leaving: Sequence[Sighting],
    staying: Sequence[Sighting],
    options: RemoveOptions,
    attempt: int,
) -> Holes:
    bounds = frame.box
    bodies = [_with_margin(seen, options, attempt, bounds) for seen in leaving]
    neighbours = [_with_margin(seen, RemoveOptions(), 0, bounds) for seen in staying]
    people = union_within([*bodies, *neighbours], bounds)

    def shadows(sightings: Sequence[Sighting], masks: Sequence[Mask]) -> list[tuple[Box, Mask]]:
        pairs = zip(sightings, masks, strict=True) if options.shadow else ()
        return [(s.box, contact_shadow(frame.pixels, people, s.box, own)) for s, own in pairs]

    theirs = shadows(staying, neighbours)
    ours = [_own_part(*shadow, theirs) for shadow in shadows(leaving, bodies)]
    erased = union_within([*bodies, *ours], bounds)
    for seen, body in zip(leaving, bodies, strict=True):
        _close_gaps(erased, body.box, round(_GAPS * size_of(seen.box)))
    unknown = erased | people

    # A whole box is no outline, and may hold the hair of someone who is leaving.
    erased &= ~union_within((s.region for s in staying if not s.region.pixels.all()), bounds)
    return Holes(erased | union_within((seen.region for seen in leaving), bounds), unknown)


def size_of(box: Box) -> int:
    return max(box.width, box.height)


def margin_share(options: RemoveOptions, attempt: int, *, is_outlined: bool = False) -> float:
    usual = _OUTLINE_MARGIN if is_outlined else _MARGIN
    return (usual if options.margin is None else options.margin) + (
        _MORE_MARGIN_PER_ATTEMPT * attempt
    )


def _with_margin(seen: Sighting, options: RemoveOptions, attempt: int, bounds: Box) -> Mask:
    # An outline takes in what they carry.
    is_outlined = isinstance(seen.mask, Outline)
    things = seen.carried if options.carried and not is_outlined else ()
    box = reduce(Box.union, things, seen.region.box)
    whole = Mask(box, union_within([seen.region, *map(Mask.filled, things)], box))
    share = margin_share(options, attempt, is_outlined=is_outlined)
    return whole.widened(_MARGIN_PIXELS + round(share * size_of(seen.box)), bounds)


def _own_part(person: Box, shadow: Mask, others: Sequence[tuple[Box, Mask]]) -> Mask:
    """Where two shadows are one patch, those who stay keep the part nearer to their feet."""
    rows, columns = np.ogrid[shadow.box.slices]

    def from_feet(box: Box) -> NDArray[np.float64]:
        return np.asarray(np.hypot(columns - (box.left + box.right) / 2, rows - box.bottom))

    own = shadow.pixels
    for other, theirs in others:
        if (shared := own & theirs.within(shadow.box)).any():
            own = own & ~(shared & (from_feet(other) < from_feet(person)))
    return Mask(shadow.box, own)


def _close_gaps(erased: NDArray[np.bool_], box: Box, radius: int) -> None:
    crop = erased[box.grown(2 * radius + 1).slices]
    if crop.size:
        grown = cv2.distanceTransform((~crop).view(np.uint8), cv2.DIST_L2, 5) <= radius
        crop |= cv2.distanceTransform(grown.view(np.uint8), cv2.DIST_L2, 5) > radius
