"""Whose pixels are whose, where a kept person meets a hidden one."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from privkit._people.scene import Scene
from privkit._types.geometry import Box, Mask, union_within
from privkit._types.person import Person, finds_of, sightings_in

# How far a mask that optical flow carried may be off, as a share of the person's size.
_CARRIED_SLACK = 0.05
# With less than this left of a kept person, the scraps flicker and may be someone else's.
_SCRAPS_BELOW = 0.3


def kept_pixels(scene: Scene, index: int) -> NDArray[np.bool_]:
    """Kept people's masks, except where those meet a hidden person's mask or face."""
    shown = [seen for seen in sightings_in(scene.kept, index) if seen.basis != "assumed"]
    claims = _claims(scene.hidden, index, scene.clip.box) if shown else []
    boxes = [Mask.filled(seen.box) for seen in sightings_in(scene.hidden, index) if shown]
    kept = []
    for seen in shown:
        region, core = seen.region, union_within(filter(None, [seen.core]), seen.region.box)
        # Between key frames, a limb of someone hidden may be anywhere in their box.
        left = region.pixels & (core | ~union_within(boxes, region.box))
        left &= ~union_within(claims, region.box)
        if len(scene.clip) == 1 or left.sum() >= _SCRAPS_BELOW * max(1, core.sum()):
            kept.append(Mask(region.box, left))
    return union_within(kept, scene.clip.box)


def overlaps(scene: Scene, kept: Person) -> dict[int, float]:
    """The hidden people who took some of this person's pixels, each with the mean share."""
    finds, shares = finds_of(kept), defaultdict[int, float](float)
    for other in scene.hidden:
        for index in finds.keys() & other.sightings.keys():
            claims = _claims([other], index, scene.clip.box)
            shares[other.number] += _share_taken(finds[index].region, claims) / len(finds)
    return {number: share for number, share in shares.items() if share}


def _claims(people: Sequence[Person], index: int, bounds: Box) -> list[Mask]:
    claims = []
    for seen in sightings_in(people, index):
        slack = round(_CARRIED_SLACK * max(seen.box.width, seen.box.height))
        claims.append(seen.region if seen.basis == "found" else seen.region.widened(slack, bounds))
        claims += [Mask.filled(seen.face.box)] if seen.face else []
    return claims


def _share_taken(region: Mask, claims: Sequence[Mask]) -> float:
    return float(union_within(claims, region.box)[region.pixels].mean())
