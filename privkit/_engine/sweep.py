"""The audit's second search, for people whom the first one missed."""

from collections.abc import Sequence

import numpy as np

from privkit._engine.audit import Finding
from privkit._engine.cast import Cast
from privkit._engine.linking import link
from privkit._types.check import Measurement
from privkit._types.clip import Clip, Frame
from privkit._types.geometry import Box, Mask, union_within
from privkit._types.person import Person, Sighting, sightings_in
from privkit._types.roles import PersonFinder

_SAME_PERSON_IOU = 0.6
_ACCOUNTED_SHARE = 0.5
# Above what a lossy save does to a pixel.
_REPAINTED_LEVELS = 16


def sweep(finder: PersonFinder, output: Clip, cast: Cast, *, is_ours: bool = True) -> list[Person]:
    """People in the output whom nobody in the cast accounts for, numbered on from the cast.

    Another tool may have changed every pixel, by a filter, so its repainting counts only on people.
    """
    originals = iter(cast.clip)

    def search(frame: Frame) -> list[Sighting]:
        original = next(originals)
        known = sightings_in(cast.people.values(), frame.index)
        # A kept person whose mask is only their box might have anyone else inside it.
        kept = sightings_in(cast.kept, frame.index)
        claims = [seen.region for seen in known if not (seen in kept and seen.region.pixels.all())]
        dismissed = sightings_in(cast.dismissed, frame.index)
        finds = _unmatched(finder.sweep(frame.pixels), known + dismissed)
        places = [frame.box] if is_ours else [seen.box for seen in known if seen not in kept]
        painted = [Mask.filled(box) for box in places]
        return [
            each for each in finds if not _is_covered(each.box, claims, painted, original, frame)
        ]

    return link(output, search, first_number=cast.next_number)


def sweep_finding(strays: Sequence[Person], where: str, finder: str) -> Finding:
    what = f"people unaccounted for in a second search {where}"
    return "sweep", Measurement(what=what, value=len(strays), limit=0, backend=finder)


def _unmatched(finds: Sequence[Sighting], known: Sequence[Sighting]) -> list[Sighting]:
    """Each known person explains one find, so that a second in the same place is looked into."""
    left = list(finds)
    for seen in known:
        best = max(left, key=lambda find: find.box.iou(seen.box), default=None)
        if best and best.box.iou(seen.box) >= _SAME_PERSON_IOU:
            left.remove(best)
    return left


def _is_covered(
    box: Box, claims: Sequence[Mask], painted: Sequence[Mask], original: Frame, saved: Frame
) -> bool:
    """A filled outline still looks like a person to a finder, and a group of them like one."""
    box = Box.around(*box).intersection(saved.box)
    if not box.area:
        return True
    change = np.abs(saved.pixels[box.slices].astype(np.int16) - original.pixels[box.slices])
    repainted = (change.max(axis=2) > _REPAINTED_LEVELS) & union_within(painted, box)
    return bool((union_within(claims, box) | repainted).mean() >= _ACCOUNTED_SHARE)
