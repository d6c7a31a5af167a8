"""How much of each pixel of a frame is erased: rounded boxes, less the people who stay."""

from collections.abc import Iterator, Sequence

import numpy as np

from privkit import Box, Frame, Mask, Outline, Person, Task, union_within
from privkit_removal.physical.holes import size_of
from privkit_removal.physical.video.places import Place, Places
from privkit_removal.physical.video.plates import feather
from privkit_removal.physical.video.source import Floats

# Around a person, as a share of their size: where their outline or their box may have been wrong.
_DOUBT = 0.03


def erased_share(frame: Frame, places: Places, task: Task) -> Floats:
    index, chosen = frame.index, {person.number for person in task.people}
    staying = [person for person in task.everyone if person.number not in chosen]
    share = np.zeros(frame.pixels.shape[:2], np.float32)
    for crop, own in _softly(places.shadows(index, task.people), frame.box):
        np.maximum(share[crop], own, out=share[crop])
    # Without their own shadow, someone who stays would float.
    for crop, theirs in _softly(places.shadows(index, staying), frame.box):
        share[crop] *= 1 - theirs
    for crop, own in _softly(places.bodies(index, task.people), frame.box):
        np.maximum(share[crop], own, out=share[crop])
    for spared in _spared(frame, task.people, staying):
        share[spared.box.slices][spared.pixels] = 0
    return share


def _softly(places: list[Place], bounds: Box) -> Iterator[tuple[tuple[slice, slice], Floats]]:
    """1 within the margin of each box, falling to 0 over the soft edge."""
    soft = feather(bounds)
    for box, margin in places:
        part = box.grown(margin + soft).intersection(bounds)
        if part.area:
            across = _beyond(part.left, part.right, box.left, box.right)
            down = _beyond(part.top, part.bottom, box.top, box.bottom)
            away = np.sqrt(across**2 + down[:, None] ** 2)
            yield part.slices, ((margin + soft - away) / soft).clip(0, 1)


def _beyond(start: int, stop: int, inner_start: int, inner_stop: int) -> Floats:
    steps = np.arange(start, stop, dtype=np.float32)
    return np.asarray(np.maximum(inner_start - steps, steps + 1 - inner_stop).clip(0))


def _spared(frame: Frame, leaving: Sequence[Person], staying: Sequence[Person]) -> Iterator[Mask]:
    """Each one's outline, and where nobody who is leaving is near, a rim around it."""
    going = [seen for person in leaving if (seen := person.sightings.get(frame.index))]
    near = [Mask.filled(seen.box.grown(round(_DOUBT * size_of(seen.box)))) for seen in going]
    for seen in filter(None, (person.sightings.get(frame.index) for person in staying)):
        region = seen.region
        rim = region.widened(1 + round(_DOUBT * size_of(seen.box)), frame.box)
        spared = rim.pixels & ~union_within(near, rim.box)
        if isinstance(region, Outline):
            spared |= Mask(region.box, region.likely).within(rim.box)
        # A whole box is no outline, and may hold someone's hair.
        elif not region.pixels.all():
            spared |= region.within(rim.box)
        yield Mask(rim.box, spared & ~union_within((each.region for each in going), rim.box))
