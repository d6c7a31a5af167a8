"""The audit's second search, for people whom the first one missed."""

import numpy as np

from privkit._engine.cast import Cast
from privkit._engine.linking import link
from privkit._types.clip import Clip, Frame
from privkit._types.geometry import union_within
from privkit._types.person import Person, Sighting, sightings_in
from privkit._types.roles import PersonFinder

_SAME_PERSON_IOU = 0.6
_ACCOUNTED_SHARE = 0.5
# Above what a lossy save does to a pixel.
_REPAINTED_LEVELS = 16


def sweep(finder: PersonFinder, output: Clip, cast: Cast) -> list[Person]:
    """People in the output whom nobody in the cast accounts for, numbered on from the cast."""
    originals = iter(cast.clip)

    def search(frame: Frame) -> list[Sighting]:
        original = next(originals)
        known = sightings_in(cast.people.values(), frame.index)
        return [
            find
            for find in finder.sweep(frame.pixels)
            if not _is_accounted_for(find, known, original, frame)
        ]

    return link(output, search, first_number=len(cast.people) + 1)


def _is_accounted_for(find: Sighting, known: list[Sighting], original: Frame, saved: Frame) -> bool:
    """A filled outline still looks like a person to a finder, and a group of them like one."""
    box = find.box.intersection(saved.box)
    if not box.area or any(box.iou(seen.box) >= _SAME_PERSON_IOU for seen in known):
        return True
    change = np.abs(saved.pixels[box.slices].astype(np.int16) - original.pixels[box.slices])
    repainted = change.max(axis=2) > _REPAINTED_LEVELS
    claimed = union_within((seen.region for seen in known), box)
    return bool((claimed | repainted).mean() >= _ACCOUNTED_SHARE)
