"""From what a finder gives to numbered people."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from PIL import Image

from privkit._media.sequences.silhouettes import body_of
from privkit._types.clip import Frame
from privkit._types.geometry import Box, Mask
from privkit._types.person import Person, Sighting


def numbered(finds: Sequence[Sighting], frame: Frame, first_number: int = 1) -> list[Person]:
    """The people of a photo."""
    ordered = left_to_right(finds, frame)
    return [Person(n, {frame.index: seen}) for n, seen in enumerate(ordered, first_number)]


def walker(silhouettes: Iterable[Frame]) -> Person:
    """The one person of a silhouette sequence."""
    sightings = {}
    for frame in silhouettes:
        body = body_of(frame)
        if edges := Image.fromarray(body).getbbox():
            box = Box(*edges)
            sightings[frame.index] = Sighting(box, mask=Mask(box, body[box.slices].copy()))
    return Person(1, sightings)


def left_to_right(sightings: Sequence[Sighting], frame: Frame) -> list[Sighting]:
    def inside(box: Box) -> Box:
        return Box.around(*box).intersection(frame.box)

    clipped = [
        replace(
            found,
            box=box,
            mask=found.mask and usable_mask(found.mask, box, frame.box),
            carried=tuple(thing for thing in map(inside, found.carried) if thing.area),
        )
        for found in sightings
        if (box := inside(found.box)).area
    ]
    return sorted(clipped, key=lambda found: (found.box.left + found.box.right, found.box))


def usable_mask(mask: Mask, box: Box, bounds: Box) -> Mask:
    """An empty mask would hide nothing and pass every check."""
    inside = mask.box.intersection(bounds)
    clipped = mask if inside == mask.box else Mask(inside, mask.within(inside))
    return clipped if clipped.area else Mask.filled(box)
